"""Turning records into output, in this process or in several, always in the order of the input."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from ..documents.pipeline import Options, load_pipeline
from ..documents.reading import Item
from ..documents.record import cause_of
from ..documents.resolver import resolve_record
from ..errors import BicorefError
from .common import show_warning
from .formats import CHAIN_FORMATS, formatted

Outcome = bytes | str  # the output, or why there is none
_QUEUED = 8  # records for each process


class Worker:
    def __init__(self, options: Options, format: str) -> None:
        self.options, self.format = options, format
        self.nlp = load_pipeline(options, format in CHAIN_FORMATS)

    def __call__(self, item: Item, progress: Callable | None = None) -> Outcome:
        if isinstance(record := item.record, str):
            return record
        try:
            result = resolve_record(self.nlp, record, self.options, self.format in CHAIN_FORMATS, progress)
            return formatted(record, result, self.format, item.write_back, self.options.resolved_text)
        except Exception as error:
            return cause_of(error)


def in_this_process(
    items: Iterable[Item], options: Options, format: str, progress: Callable[[Item, float], None]
) -> Iterator[tuple[Item, Outcome]]:
    worker = None
    for item in items:
        if isinstance(item.record, str):
            yield item, item.record
            continue
        worker = worker or Worker(options, format)
        yield item, worker(item, partial(progress, item))


def in_processes(items: Iterable[Item], options: Options, format: str, count: int) -> Iterator[tuple[Item, Outcome]]:
    # Not forked: the threads of BLAS and ONNX Runtime do not survive that.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, context, _begin_worker)
    waiting: deque[tuple[Item, Future[Outcome]]] = deque()
    try:
        for item in items:
            waiting.append((item, pool.submit(_work, options, format, item)))
            while waiting and (len(waiting) >= _QUEUED * count or waiting[0][1].done()):
                yield waiting[0][0], waiting.popleft()[1].result()
        while waiting:
            yield waiting[0][0], waiting.popleft()[1].result()
    except BrokenProcessPool:
        raise BicorefError("A worker process died, perhaps for lack of memory. Use --resume with fewer.") from None
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:  # or the exit would wait for a whole book
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _begin_worker() -> None:
    warnings.showwarning = show_warning
    _follow_parent()


def _follow_parent() -> None:
    """The parent answers Ctrl-C. If it is killed outright, nobody else would end this process."""

    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


_worker: Worker | None = None


def _work(options: Options, format: str, item: Item) -> Outcome:
    global _worker
    _worker = _worker or Worker(options, format)
    return _worker(item)
