"""Finding the third-party files that corpora point into."""

from pathlib import Path

from ..errors import FormatError


def upstream_file(upstream: Path | None, name: str) -> Path:
    """A third-party file such as "gap/gap-test.tsv", or an error that says how to get it."""
    path = Path(upstream or "assets/upstream") / name
    if not path.exists():
        raise FormatError(
            path,
            None,
            "this third-party file is missing; run `spacy project run fetch` in the project's folder, "
            "which fills assets/upstream, and give that folder as `upstream`",
        )
    return path
