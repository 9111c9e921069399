"""`bicoref evaluate`"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from spacy.language import Language
from tqdm import tqdm

from ..documents.pipeline import Options, load_pipeline
from ..documents.record import Record
from ..documents.resolver import resolve_record
from ..errors import BicorefError
from ..records.offsets import Segment
from . import common
from .formats import table
from .sources import read_entities

if TYPE_CHECKING:
    from ..corpus.document import Document
    from ..evaluation.pronoun_scores import Tally

_FIGURES: dict[str, tuple[str, Callable[["Tally"], int]]] = {  # each with its heading and its number of cases
    "precision": ("Link P", lambda total: total.linked),
    "recall": ("Link R", lambda total: total.anaphoric),
    "link_f": ("Link F", lambda total: total.linked + total.anaphoric),
    "referent_f": ("Referent F", lambda total: total.named + total.nameable),
    "non_anaphoric_accuracy": ("Non-anaphoric", lambda total: total.pronouns - total.anaphoric),
    "overall_accuracy": ("Overall", lambda total: total.pronouns),
}


def evaluate(
    corpus: Annotated[list[Path], typer.Argument(help="Labelled files, or folders of them.")],
    translation_kind: Annotated[
        str, typer.Option(help="Which of the corpus's translations to use: any, none, or a kind such as human.")
    ] = "any",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON, from 0 to 1.")] = False,
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    threshold: common.Threshold = None,
    corpus_format: common.CorpusFormat = None,
    upstream: common.Upstream = None,
    encoding: common.Encoding = None,
) -> None:
    """Score the links against a labelled corpus."""
    with common.plain_errors():
        options = Options(model, preset, weights, method, threshold, read_entities(entities, encoding))
        corpora = {str(path): read_labelled([path], upstream, corpus_format, encoding) for path in corpus}
        kinds = {kind for documents in corpora.values() for document in documents for kind in document.translations}
        if translation_kind not in (choices := ["any", "none", *sorted(kinds)]):
            raise BicorefError(f'The corpus has no "{translation_kind}" translation. Use one of: {", ".join(choices)}.')
        nlp, failures = load_pipeline(options), list[str]()
        tallies = {name: score(nlp, options, part, failures, translation_kind) for name, part in corpora.items()}
        if as_json:
            names = ("pronouns", "anaphoric", "linked", *_FIGURES)
            typer.echo(json.dumps({key: {n: getattr(total, n) for n in names} for key, total in tallies.items()}))
        else:
            typer.echo(figures_table(tallies), nl=False)
        if failures:
            raise typer.Exit(common.SOME_FAILED)


def read_labelled(
    paths: Sequence[Path], upstream: Path | None, format: str | None, encoding: str | None = None
) -> list["Document"]:
    from ..corpus.formats import read_corpus

    documents = [
        document for path in paths for document in read_corpus(path, upstream, format=format, encoding=encoding)
    ]
    if not any(document.clusters or document.pronouns for document in documents):
        raise BicorefError(f"{', '.join(map(str, paths))} holds no labels. Give a corpus with chains in `clusters`.")
    return documents


def score(
    nlp: Language, options: Options, documents: Sequence["Document"], failures: list[str], translation: str = "any"
) -> "Tally":
    """A document that cannot be resolved is reported, added to `failures`, and scored as having no links."""
    from ..evaluation.pronoun_scores import PredictedLink, Tally, tally, with_pronouns

    total = Tally()
    for document in tqdm(documents, unit="text", disable=None, leave=False):
        try:
            links = resolve_record(nlp, _record(document, translation), options).links
        except BicorefError as error:
            links = []
            failures.append(document.id)
            common.say(f'Document "{document.id}" counts as having no links: {error}')
        predicted = [
            PredictedLink(link.pronoun, link.antecedent, link.referents[0] if len(link.referents) == 1 else None)
            for link in links
        ]
        total += tally(with_pronouns(document), predicted)
    return total


def figures_table(tallies: Mapping[str, "Tally"]) -> str:
    rows = [["", "Pronouns", *(heading for heading, _ in _FIGURES.values())]]
    for name, total in tallies.items():
        figures = (f"{100 * getattr(total, key):.1f}" if cases(total) else "-" for key, (_, cases) in _FIGURES.items())
        rows.append([name, str(total.pronouns), *figures])
    return table(rows)


def _record(document: "Document", kind: str) -> Record:
    def segments(values: Sequence[str]) -> list[Segment]:
        return [Segment(*span, value) for span, value in zip(document.sentences, values, strict=False) if value]

    kinds, whole = document.translations, document.extra.get("translation")
    english = segments(next(iter(kinds.values()), []) if kind == "any" else kinds.get(kind, []))
    unaligned = whole if kind == "any" and isinstance(whole, str) and whole.strip() else None
    return Record(document.id, document.text, english or unaligned, segments(document.speakers))
