"""The `bicoref` command."""

import typer

from .resolve import resolve

app = typer.Typer(
    name="bicoref",
    help="Resolve Chinese pronouns, and evaluate or train the resolver on your own corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def main() -> None:
    pass


app.command()(resolve)
