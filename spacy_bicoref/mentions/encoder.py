"""Encoding the text around pronouns, a window at a time."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..encoder.runtime import ALL_ATTENTION, DEFAULT_ENCODER, find_encoder, open_session, uses_gpu
from ..text.pronouns import PRONOUN
from .encoding import HIDDEN_SIZE, Attention, Encoding

WINDOW = 446  # tokens
LEFT_CONTEXT, RIGHT_CONTEXT = 170, 30  # the least that a pronoun gets, where the text has it
# The vocabulary lacks these marks, and a line end would otherwise vanish.
_KNOWN_MARKS = str.maketrans("“”‘’…—", "「」『』.-")
_BARE_LINE_END = re.compile(r"(?<=\w)\n")


class EncoderWindow(NamedTuple):
    start: int  # tokens
    end: int
    pronouns: list[int]  # positions in the list of pronouns


def plan_windows(pronoun_tokens: Sequence[int], length: int) -> list[EncoderWindow]:
    """Few windows that give each pronoun its context. Text far from every pronoun is in none."""
    windows: list[EncoderWindow] = []
    for number, token in enumerate(pronoun_tokens):
        if windows and min(token + RIGHT_CONTEXT, length) <= windows[-1].start + WINDOW:
            start, _, members = windows.pop()
        else:
            start, members = 0 if token + RIGHT_CONTEXT <= WINDOW else token - LEFT_CONTEXT, []
        members.append(number)
        windows.append(EncoderWindow(start, min(length, start + WINDOW, token + 2 * RIGHT_CONTEXT), members))
    return windows


class _Job(NamedTuple):
    encoding: Encoding
    ids: list[int]
    start: int
    fresh_from: int  # where windows overlap, a token takes its state from the one that gives it more context
    fresh_until: int
    pronouns: list[int]  # characters


class FrozenEncoder:
    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self.folder = find_encoder(name)
        self.on_gpu = uses_gpu()

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import BertWordPieceTokenizer

        return BertWordPieceTokenizer(str(self.folder / "vocab.txt"), lowercase=True)

    def __call__(self, texts: Sequence[str]) -> list[Encoding]:
        """Encode cleaned texts."""
        plans = list(map(self._plan, texts))
        for job in (job for _, jobs in plans for job in jobs):
            self._run(job)
        return [encoding for encoding, _ in plans]

    def _plan(self, text: str) -> tuple[Encoding, list[_Job]]:
        pieces = self._tokenizer.encode(_BARE_LINE_END.sub("。", text).translate(_KNOWN_MARKS))
        opener, *ids, closer = pieces.ids
        starts = [start for start, _ in pieces.offsets[1:-1]]
        tokens = np.maximum(np.searchsorted(starts, np.arange(len(text)), side="right") - 1, 0)
        pronouns = [match.start() for match in PRONOUN.finditer(text)]
        windows = plan_windows(tokens[pronouns].tolist(), len(ids))
        covered = np.zeros(len(ids) + 1, bool)
        for window in windows:
            covered[window.start : window.end] = True
        hidden = np.zeros((covered.sum() + 1, HIDDEN_SIZE), np.float16)
        encoding = Encoding(tokens, np.cumsum(covered) * covered, hidden, {})
        jobs: list[_Job] = []
        previous_end = 0
        for start, end, members in windows:
            fresh_from = max(start, previous_end - RIGHT_CONTEXT)
            if jobs:
                jobs[-1] = jobs[-1]._replace(fresh_until=min(fresh_from, previous_end))
            own = [pronouns[member] for member in members]
            jobs.append(_Job(encoding, [opener, *ids[start:end], closer], start, fresh_from, end, own))
            previous_end = end
        return encoding, jobs

    def _run(self, job: _Job) -> None:
        session = open_session(self.folder, ALL_ATTENTION, self.on_gpu, os.getpid())
        hidden, *attentions = session.run(None, {"ids": np.array(job.ids, np.int64)})
        encoding, offset, inner = job.encoding, job.start - 1, slice(1, len(job.ids) - 1)
        states = hidden[job.fresh_from - offset : job.fresh_until - offset]
        encoding.hidden[encoding.rows[job.fresh_from : job.fresh_until]] = states
        for pronoun in job.pronouns:
            at = encoding.tokens[pronoun] - offset
            both = [a[:, at, inner] for a in attentions] + [a[:, inner, at] for a in attentions]
            encoding.attention[pronoun] = Attention(job.start, np.ascontiguousarray(np.concatenate(both).T))
