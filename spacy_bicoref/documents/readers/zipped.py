"""The zip files that Word documents and EPUB books are."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ...errors import BicorefError

LARGEST_UNPACKED = 200_000_000  # bytes
BETWEEN_PARTS = "\0"  # joins many texts into one source, since XML cannot hold it


@contextmanager
def unzipped(content: bytes, kind: str) -> Iterator[zipfile.ZipFile]:
    """What goes wrong while it is open is laid to the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                limit = f"{LARGEST_UNPACKED // 10**6} MB"
                raise BicorefError(f"it unpacks to more than {limit}; take out its pictures, or split it")
            yield archive
    except BicorefError:
        raise
    except Exception as error:  # zipfile, zlib and the XML parsers share no narrower class
        cause = f"it is no {kind} file, or is damaged or has a password ({error!s:.80}); save it again as {kind}"
        raise BicorefError(cause) from error


def rezipped(content: bytes, changed: Mapping[str, bytes]) -> bytes:
    """The other members, their order and their compression stay."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for member in old.infolist():
            new.writestr(member, changed[member.filename] if member.filename in changed else old.read(member))
    return buffer.getvalue()
