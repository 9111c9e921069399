"""The `bicoref` command."""

import typer

from . import train_sieves
from .cast import list_cast
from .check import check
from .chunk import chunk
from .evaluate import evaluate
from .ray import resolve_on_ray
from .resolve import resolve
from .rewrite import rewrite
from .train import train

app = typer.Typer(
    name="bicoref",
    help="Resolve Chinese pronouns, and evaluate or train the resolver on your own corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


app.command()(resolve)
app.command("cast")(list_cast)
app.command()(chunk)
app.command()(rewrite)
app.command()(check)
app.command()(evaluate)
app.command()(train)
app.add_typer(train_sieves.app, name="train-sieves")
app.command("ray")(resolve_on_ray)
