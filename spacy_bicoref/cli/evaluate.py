"""`bicoref evaluate`"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from spacy.language import Language
from tqdm import tqdm

from ..documents.pipeline import Options, load_pipeline, resolver_of
from ..documents.record import Record
from ..documents.resolver import resolve_record
from ..errors import BicorefError
from ..records.offsets import Offsets
from ..records.resolution import Resolution
from . import common
from .formats import table
from .sources import read_entities

if TYPE_CHECKING:
    from ..corpus.document import Document
    from ..evaluation.reference_scores import ResolutionTally

_HEADINGS = {
    "precision": "Link P",
    "recall": "Link R",
    "link_f": "Link F",
    "referent_f": "Referent F",
    "non_anaphoric_accuracy": "Non-anaphoric",
    "overall_accuracy": "Overall",
}
_HEADINGS_IF_LABELLED = {"chain_f1": "Chain F1", "omitted_f": "Omitted F", "speaker_accuracy": "Speakers"}
_CONTEXT, _LONGEST_QUOTED = 15, 20  # characters


def evaluate(
    corpus: Annotated[list[Path], typer.Argument(help="Labelled files, or folders of them.")],
    translation_kind: Annotated[
        str, typer.Option(help="Which of the corpus's translations to use: any, none, or a kind such as human.")
    ] = "any",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON, from 0 to 1.")] = False,
    errors: Annotated[bool, typer.Option("--errors", help="List each mistake with its context.")] = False,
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
    """Score links, chains, omitted subjects and speakers against a labelled corpus."""
    with common.plain_errors():
        options = Options(model, preset, weights, method, threshold, read_entities(entities, encoding, corpus))
        corpora = {str(path): read_labelled([path], upstream, corpus_format, encoding) for path in corpus}
        kinds = {kind for documents in corpora.values() for document in documents for kind in document.translations}
        if translation_kind not in (choices := ["any", "none", *sorted(kinds)]):
            raise BicorefError(f'The corpus has no "{translation_kind}" translation. Use one of: {", ".join(choices)}.')
        nlp, failures = load_pipeline(options), list[str]()
        mistakes: dict[str, list[dict[str, Any]]] = {name: [] for name in corpora if errors}
        tallies = {
            name: score(nlp, options, part, failures, translation_kind, mistakes.get(name))
            for name, part in corpora.items()
        }
        if as_json:
            listed = {name: {"errors": own} for name, own in mistakes.items()}
            typer.echo(json.dumps({name: _as_json(total) | listed.get(name, {}) for name, total in tallies.items()}))
        else:
            typer.echo("".join(_mistakes_table(*own) for own in mistakes.items()) + figures_table(tallies), nl=False)
        if failures:
            raise typer.Exit(common.SOME_FAILED)


def read_labelled(
    paths: Sequence[Path], upstream: Path | None, format: str | None, encoding: str | None = None
) -> list["Document"]:
    from ..corpus.formats import read_corpus

    documents = [
        document for path in paths for document in read_corpus(path, upstream, format=format, encoding=encoding)
    ]
    if not any(d.clusters or d.pronouns or d.omissions or d.quotations for d in documents):
        raise BicorefError(f"{', '.join(map(str, paths))} holds no labels. Give a corpus with chains in `clusters`.")
    return documents


def score(
    nlp: Language,
    options: Options,
    documents: Sequence["Document"],
    failures: list[str],
    translation: str = "any",
    mistakes: list[dict[str, Any]] | None = None,
) -> "ResolutionTally":
    """A document that cannot be resolved is reported, added to `failures`, and scored as having no links."""
    from ..evaluation.reference_scores import ResolutionTally, resolution_tally

    total, resolver = ResolutionTally(), resolver_of(nlp)
    if resolver and not resolver.coref_model.needs_english:  # aligning would take time and an English pipeline, in vain
        translation = "none"
    for document in tqdm(documents, unit="text", disable=None, leave=False):
        try:
            resolution = resolve_record(nlp, _record(document, translation), options).resolution
        except BicorefError as error:
            resolution = Resolution()
            failures.append(document.id)
            common.say(f'Document "{document.id}" counts as having no links: {error}')
        total += resolution_tally(document, resolution)
        if mistakes is not None:
            mistakes += _described_mistakes(document, resolution)
    return total


def figures_table(tallies: Mapping[str, "ResolutionTally"]) -> str:
    figures = {name: total.figures() for name, total in tallies.items()}
    labelled = {key for own in figures.values() for key in own if own[key] is not None}
    headings = _HEADINGS | {key: heading for key, heading in _HEADINGS_IF_LABELLED.items() if key in labelled}
    rows = [["", "Pronouns", *headings.values()]]
    for name, own in figures.items():
        cells = ("-" if figure is None else f"{100 * figure:.1f}" for figure in map(own.get, headings))
        rows.append([name, str(tallies[name].pronouns.pronouns), *cells])
    return table(rows)


def _as_json(total: "ResolutionTally") -> dict[str, Any]:
    of_pronouns = {name: getattr(total.pronouns, name) for name in ("pronouns", "anaphoric", "linked", *_HEADINGS)}
    return of_pronouns | {name: figure for name, figure in total.figures().items() if figure is not None}


def _described_mistakes(document: "Document", resolution: Resolution) -> list[dict[str, Any]]:
    from ..evaluation.mistakes import find_mistakes

    def mention(span: Offsets | None) -> dict[str, Any] | None:
        return {"span": span, "text": document.text[slice(*span)]} if span else None

    described = []
    for kind, (start, end), expected, given in find_mistakes(document, resolution):
        before, after = document.text[max(0, start - _CONTEXT) : start], document.text[end : end + _CONTEXT]
        words = document.text[start : min(end, start + _LONGEST_QUOTED)] + "…" * (end - start > _LONGEST_QUOTED)
        place = {"id": document.id, "kind": kind, "span": (start, end), "context": f"{before}[{words}]{after}"}
        described.append(place | {"expected": mention(expected), "given": mention(given)})
    return described


def _mistakes_table(corpus: str, mistakes: Sequence[Mapping[str, Any]]) -> str:
    rows = [["Document", "At", "Kind", "Expected", "Given", "Context"]]
    for own in mistakes:
        mentions = (f"{m['text']} ({m['span'][0]})" if m else "-" for m in (own["expected"], own["given"]))
        rows.append([own["id"], str(own["span"][0]), own["kind"], *mentions, own["context"]])
    return table([[f"{corpus}: {len(mistakes)} mistake(s)"]]) + (table(rows) if mistakes else "") + "\n"


def _record(document: "Document", kind: str) -> Record:
    from ..corpus.document import by_sentence

    kinds, whole = document.translations, document.extra.get("translation")
    english = by_sentence(document, next(iter(kinds.values()), []) if kind == "any" else kinds.get(kind, []))
    unaligned = whole if kind == "any" and isinstance(whole, str) and whole.strip() else None
    return Record(document.id, document.text, english or unaligned, by_sentence(document, document.speakers))
