"""A Resolution on a Doc. Each record lies at its own place, so what is inside a cut-out Doc stays with it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from ..records.entities import linked_groups, numbered, regrouped
from ..records.hints import KnownEntity
from ..records.offsets import Offsets
from ..records.resolution import Entity, Link, Mention, Omission, Quotation, Resolution
from ..text.clean import simplify
from ..text.parsed_mention import parsed_kind
from ..text.pronouns import PRONOUN
from .chains import stored_chains, stored_merges
from .storage import Values, exact_text, extent, read_records, records_at, text_length, write_records

DETECTOR_MENTIONS, RESOLVER_MENTIONS = "mention", "resolver_mention"


class Provenance(NamedTuple):
    """What a later component needs to know of the run that found a Doc's mentions or links."""

    preset: str = "fast"
    known: Sequence[KnownEntity] = ()  # those that occur in the text
    chains_by: str = ""  # the model's name, if its entities are whole chains


def store_provenance(doc: Doc, step: str, provenance: Provenance) -> None:
    write_records(doc, step, [(0, (provenance.preset, [list(e) for e in provenance.known], provenance.chains_by))])


def stored_provenance(doc: Doc, step: str) -> Provenance | None:
    """`step` is "detected" or "resolved". Joined Docs have a record each."""
    runs = [Provenance(*values) for _, values in read_records(doc, step)]
    known = [KnownEntity(tuple(names), gender, number) for run in runs for names, gender, number in run.known]
    return runs[0]._replace(known=known) if runs else None


def store_mentions(doc: Doc, name: str, mentions: Iterable[Mention]) -> None:
    def values(m: Mention) -> Values:
        return m.span[1] - m.span[0], parsed_kind(m), *m[2:6], m.head, float(m.likelihood), m.quoted, m.finding

    write_records(doc, name, ((mention.span[0], values(mention)) for mention in mentions))


def mention_from(at: int, values: Values) -> Mention:
    size, kind, gender, number, animacy, speaker, head, likelihood, *rest = values
    quoted, finding = rest or (False, ())  # format 1 has neither
    plain_kind: Any = kind if kind in ("pronoun", "name") else "nominal"
    attributes = gender, number, animacy, speaker, likelihood, head
    return Mention((at, at + size), plain_kind, *attributes, kind == "coordination", quoted, tuple(finding))


def stored_mentions(doc: Doc, name: str) -> list[Mention]:
    length = text_length(doc)
    return [mention_from(at, values) for at, values in read_records(doc, name) if at + values[0] <= length]


def store_resolution(doc: Doc, resolution: Resolution) -> None:
    """All but the merges. An entity goes by its number and where its text began, so joined Docs keep theirs."""

    def placed(at: int, spans: Iterable[Offsets], entity: int | None, *values: Any) -> tuple[int, Values]:
        return at, (*values, [edge - at for span in spans for edge in span], entity, at)

    def members() -> Iterator[tuple[int, Values]]:
        for number, entity in enumerate(resolution.entities):
            names = set(entity.names)
            for span in entity.mentions:
                yield placed(span[0], [span], number, span == entity.main, span in names, *entity[3:])

    links = (
        placed(k.pronoun[0], (k.pronoun, k.antecedent, *k.referents), k.entity, float(k.score), k.possessive)
        for k in resolution.links
    )
    gaps = (placed(gap.at, [gap.referent], gap.entity, float(gap.score), gap.role) for gap in resolution.omissions)
    quotes = (placed(q.span[0], filter(None, q[:2]), q.entity, float(q.score)) for q in resolution.quotations)
    store_mentions(doc, RESOLVER_MENTIONS, resolution.mentions)
    for name, records in {"entity": members(), "link": links, "omission": gaps, "quotation": quotes}.items():
        write_records(doc, name, records)


def _unplaced(at: int, length: int, edges: Sequence[int], entity: int | None = None, first_at: int = 0) -> Any:
    """The spans, with None for one beyond the Doc's edge, and the entity's key. Format 1 has no entities."""
    spans = ((at + start, at + end) for start, end in zip(edges[::2], edges[1::2], strict=True))
    inside = [span if span[0] >= 0 and span[1] <= length else None for span in spans]
    return inside, None if entity is None else (at - first_at, entity)


def _keyed_links(part: Doc | Span | Token) -> Iterator[Link]:
    doc, length = part.doc, text_length(part.doc)
    if isinstance(part, Doc):
        records = read_records(doc, "link")
    else:
        records = [(at, values) for at in range(*extent(part)) for values in records_at(doc, "link", at)]
    for at, (score, possessive, *place) in records:
        (pronoun, antecedent, *parts), key = _unplaced(at, length, *place)
        referents = tuple(parts) if all(parts) else ()
        if pronoun and (antecedent or referents):
            yield Link(pronoun, antecedent or referents[-1], referents, score, possessive, key)


def stored_links(part: Doc | Span | Token) -> list[Link]:
    """The links whose pronoun begins in that part, without their entities, which take the whole Doc to number."""
    return [link._replace(entity=None) for link in _keyed_links(part)]


def stored_resolution(doc: Doc) -> Resolution:
    """All that the components found, in the characters of the Doc's own text."""
    length, omissions, quotations = text_length(doc), [], []
    for at, (score, role, *place) in read_records(doc, "omission"):
        (referent,), key = _unplaced(at, length, *place)
        if referent:
            omissions.append(Omission(at, role, referent, key, score))
    for at, (score, *place) in read_records(doc, "quotation"):
        (span, *speaker), key = _unplaced(at, length, *place)
        if span:
            quotations.append(Quotation(span, speaker[0] if speaker else None, key, score))
    mentions = stored_mentions(doc, RESOLVER_MENTIONS) or stored_mentions(doc, DETECTOR_MENTIONS)
    links, merges = tuple(_keyed_links(doc)), tuple(stored_merges(doc))
    keyed = Resolution(tuple(mentions), (), links, tuple(omissions), tuple(quotations), merges)
    entities = _keyed_entities(doc, length)
    return numbered(keyed, entities) if entities else _with_implied_entities(doc, keyed)


def _keyed_entities(doc: Doc, length: int) -> dict[Any, Entity]:
    members: dict[Any, list[tuple[Offsets, bool, bool, list[Any]]]] = {}
    for at, (is_main, is_name, *attributes, edges, number, first_at) in read_records(doc, "entity"):
        (span,), key = _unplaced(at, length, edges, number, first_at)
        if span:
            members.setdefault(key, []).append((span, is_main, is_name, attributes))
    entities = {}
    for key, own in members.items():
        main, _, _, attributes = max(own, key=lambda member: member[1:3])
        names = tuple(span for span, _, is_name, _ in own if is_name)
        entities[key] = Entity(tuple(member[0] for member in own), main, names, *attributes)
    return entities


def _with_implied_entities(doc: Doc, resolution: Resolution) -> Resolution:
    """Format 1 stored chains and links only."""
    wordings = {span: exact_text(doc, span) for link in resolution.links for span in link.referents}
    groups = stored_chains(doc) or linked_groups(resolution.links, wordings)
    spans = {*(span for group in groups for span in group), *(link.pronoun for link in resolution.links)}
    spans |= {(span.start_char, span.end_char) for span in doc.spans.get("pronouns", ())}
    pronouns = [
        Mention(span, "pronoun") for span in sorted(spans) if PRONOUN.fullmatch(simplify(exact_text(doc, span)))
    ]
    return regrouped(resolution._replace(mentions=resolution.mentions or tuple(pronouns)), groups, pronouns)
