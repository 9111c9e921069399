"""Counting what does not fit a format, so that nothing is changed or dropped in silence."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import BicorefWarning

Misfits = Counter[str]

ZERO = "mention(s) cover no text (empty elements) and are not in `clusters`"
ZERO_DROPPED = "mention(s) of empty elements were left out, because the chains have changed"
DISCONTINUOUS = "discontinuous mention(s) are read as one stretch, gaps included"
WIDENED = "mention(s) do not fit the tokens and were widened to whole tokens; give finer tokens to keep them exact"
NO_TOKEN = "mention(s) cover no token and were left out"
MERGED = "mention(s) fell on the same tokens as another of their chain and were merged with it"
CROSSING = "mention(s) cross another of their chain, which brackets cannot show, and were left out; JSONL keeps them"


@contextmanager
def reporting(where: object, misfits: Misfits | None = None) -> Iterator[Misfits]:
    """A counter that ends in one warning. Given a caller's own counter, it leaves the warning to the caller."""
    counts: Misfits = Counter() if misfits is None else misfits
    yield counts
    if misfits is None and +counts:
        causes = ". ".join(f"{count} {cause}" for cause, count in (+counts).items())
        warnings.warn(f"{where}: {causes}.", BicorefWarning, stacklevel=4)
