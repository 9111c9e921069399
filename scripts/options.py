"""The options that several commands share. Their defaults are the project's folders."""

from pathlib import Path
from typing import Annotated

import typer

UPSTREAM, CACHE = Path("assets/upstream"), Path("training/cache")

Upstream = Annotated[Path, typer.Option(metavar="FOLDER", help="The third-party files.")]
Cache = Annotated[Path, typer.Option(metavar="FOLDER", help="Where parses and encodings are kept between runs.")]
Output = Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")]
