"""The errors and warnings users can meet. Each message names the cause and the cure."""

from importlib.util import find_spec


class BicorefError(ValueError):
    """Input, a setting or an installation that cannot be used."""


class FormatError(BicorefError):
    """A file that breaks its format."""

    def __init__(self, path: object, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{where}: {self.cause}"


class BicorefWarning(UserWarning):
    """Work went on, but not in the way that was asked for."""


def require_extra(extra: str, *modules: str) -> None:
    """Fail now, and not on every document, if an extra's modules are missing. Imports nothing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise BicorefError(
            f'This needs {", ".join(missing)}. Install the extra "{extra}": '
            f'in the spacy_bicoref checkout, run pip install ".[{extra}]".'
        )
