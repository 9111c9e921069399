"""Encoding the windows that come next on other cores, while Python decodes those before them."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import islice

import numpy as np
from threadpoolctl import ThreadpoolController

from ..encoder.runtime import thread_limit
from .encoder import Encode, EncodedWindow, Encoder, run_window
from .windows import WINDOW, Window, plan_windows

_MOST_WORKERS = 4  # more would only wait for the decoder
_SPARE = 2  # windows in hand beyond one for each worker; each holds tens of megabytes


def reading_ahead(encoder: Encoder, texts: Iterable[str], characters: int) -> Encode:
    """For texts that will be asked for in this order. A little text is sooner done with all cores on each window."""
    workers = min(thread_limit() or os.cpu_count() or 1, _MOST_WORKERS)
    is_worthwhile = workers > 1 and characters > workers * WINDOW and not encoder.on_gpu
    return ReadAhead(encoder, texts, workers) if is_worthwhile else encoder


def one_blas_thread() -> AbstractContextManager[object]:
    """NumPy's products here are small, and its idle threads would spin on the encoder's cores."""
    # A limit that another thread has set is that thread's to lift; restoring it here would leave it on for good.
    is_limited = all(library.num_threads == 1 for library in _blas().lib_controllers)
    return nullcontext() if is_limited else _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class ReadAhead:
    """It gives what its encoder would, also if texts are skipped or others are asked for."""

    def __init__(self, encoder: Encoder, texts: Iterable[str], workers: int) -> None:
        self._encoder, self._room = encoder, workers + _SPARE
        self._coming = (window for text in texts for window in plan_windows(text, encoder.tokenizer))
        self._begun: deque[tuple[Window, Future[EncodedWindow]]] = deque()
        self._pool = ThreadPoolExecutor(workers, "bicoref")  # its threads end when it is dropped

    def __call__(self, text: str, start: int = 0) -> list[EncodedWindow]:
        return list(map(self._encoded, plan_windows(text, self._encoder.tokenizer, start)))

    def _encoded(self, window: Window) -> EncodedWindow:
        while self._begin_more():
            begun, future = self._begun.popleft()
            if np.array_equal(begun.ids, window.ids):
                self._begin_more()
                return future.result()._replace(window=window)
            future.cancel()
        return run_window(self._encoder.session(), window)

    def _begin_more(self) -> bool:
        """Whether any window is under way."""
        for window in islice(self._coming, self._room - len(self._begun)):
            self._begun.append((window, self._pool.submit(run_window, self._encoder.session(threads=1), window)))
        return bool(self._begun)
