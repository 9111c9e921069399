"""The decoder's decisions, as a Resolution."""

import re
from collections.abc import Iterator, Sequence
from math import log
from statistics import fmean
from typing import Any

from ..records.entities import numbered
from ..records.offsets import Offsets
from ..records.resolution import Entity, Gender, Link, Mention, Number, Omission, Quotation, Resolution
from ..text.speech import whole_quotations
from .calibration import Calibration
from .decoding import Answer
from .gloss import head_word
from .history import TRAITS
from .ledger import SPELT_GENDERS, Cluster, FoundMention
from .names import is_short_for, wording_worth
from .outline import FILLER, NARRATOR, Outline
from .queries import Kind

_SURE = 0.75  # of a trait that no pronoun shows
_GENDERS: tuple[Gender, ...] = ("male", "female", "neuter")
_LEAST_FOR_A_SPEAKER = 0.1
_COORDINATION = re.compile(".(?<!共)[和与及、跟][^的]+$")


def assemble(
    outline: Outline, clusters: Sequence[Cluster], answers: Sequence[Answer], calibration: Calibration
) -> Resolution:
    entities = [_entity(outline, cluster) for cluster in clusters]
    names = {span for entity in entities for span in entity.names}

    def referent(answer: Answer) -> Offsets | None:
        """A name where the entity goes by one, also if that is pages away, and the full one for a short one."""
        entity, noun = entities[answer.entity], answer.noun
        if noun is None:
            return entity.main if any(not mention.form for mention in clusters[answer.entity].mentions) else None
        if entity.main not in names:
            return _usual_noun(clusters[answer.entity], noun) if noun in names else noun
        if noun not in names:
            return entity.main
        is_short = is_short_for(*(outline.text[start:end] for start, end in (noun, entity.main)))
        return entity.main if is_short and not clusters[answer.entity].known else noun

    links, omissions, spoken = list[Link](), [], {}
    for answer in answers:
        (kind, span), noun = answer.key, referent(answer)
        if kind == Kind.PRONOUN:
            links += _link(outline, answer, noun, clusters[answer.entity], calibration)
        elif not (named := noun or answer.antecedent):
            continue
        elif kind == Kind.QUOTATION:
            if (score := calibration.score("quotation", answer.probability)) > _LEAST_FOR_A_SPEAKER:
                spoken[span] = named, answer.entity, score
        elif (score := calibration.score("omission", answer.probability)) >= calibration.omission_threshold:
            role: Any = "owner" if answer.traits[TRAITS.index("owner")] > 0.5 else "subject"
            omissions.append(
                Omission(
                    answer.place or span[0], "object" if kind == Kind.OBJECT else role, named, answer.entity, score
                )
            )
    speeches = {speech.span for speech in outline.speeches}
    quotations = [
        Quotation(paragraph, *spoken.get(span, (None, None, 0.0)))
        for span, paragraphs in outline.paragraphs_of.items()
        for paragraph in paragraphs
        if span in speeches or spoken.get(span, (0, 0, 0))[2] > 0.3
    ]
    speakers = {voice: name for name, voice in outline.voices.items()} | {NARRATOR: ""}
    for speech in outline.speeches:
        who, entity, _ = spoken.get(speech.span, (None, len(entities) + speech.voice, 0))
        speakers[speech.voice] = outline.text[slice(*entities[entity].main)] if who in names else f"#{entity}"
    found = sorted(
        (mention for cluster in clusters for mention in cluster.mentions), key=lambda m: (m.span[0], -m.span[1])
    )
    mentions = tuple(_mention(outline, mention, speakers[outline.voice[mention.span[0]]]) for mention in found)
    keyed = Resolution(
        mentions, (), tuple(sorted(links)), tuple(sorted(omissions)), tuple(whole_quotations(outline.text, quotations))
    )
    resolution = numbered(keyed, dict(enumerate(_without_doubtful(entities, answers, keyed))))
    if FILLER not in outline.text:
        return resolution
    return resolution.moved(lambda span: (span[0] - (outline.text[span[0] - 1 : span[0]] == FILLER), span[1]))


def _usual_noun(cluster: Cluster, near: Offsets) -> Offsets:
    nouns = (mention for mention in cluster.mentions if not mention.form)
    return max(nouns, key=lambda noun: (cluster.wordings[noun.text], -abs(noun.span[0] - near[0]))).span


def _without_doubtful(entities: Sequence[Entity], answers: Sequence[Answer], result: Resolution) -> Iterator[Entity]:
    """A pronoun whose link fell below the threshold leaves its entity, unless a surer result rests on it."""
    doubtful: set[Offsets | None] = {a.key[1] for a in answers if a.key[0] == Kind.PRONOUN and a.antecedent}
    doubtful -= {span for link in result.links for span in (link.pronoun, link.antecedent)}
    doubtful -= {gap.referent for gap in result.omissions} | {quote.speaker for quote in result.quotations}
    for entity in entities:
        yield entity._replace(mentions=tuple(m for m in entity.mentions if m not in doubtful or m == entity.main))


def link_curve(pronoun: str) -> str:
    return "third person" if pronoun[0] in "他她它其" else "other pronoun"


def _link(
    outline: Outline, answer: Answer, noun: Offsets | None, cluster: Cluster, calibration: Calibration
) -> Iterator[Link]:
    span = answer.key[1]
    text, referents = outline.text[slice(*span)], cluster.parts or ((noun,) if noun else ())
    if antecedent := answer.antecedent or (referents[-1] if referents else None):
        possessive = text == "其" and bool(answer.traits[TRAITS.index("possessive")] > 0.5)
        if (score := calibration.score(link_curve(text), answer.probability)) >= calibration.link_threshold:
            yield Link(span, antecedent, referents, score, possessive, answer.entity)


def _entity(outline: Outline, cluster: Cluster) -> Entity:
    def worth(mention: FoundMention) -> tuple[Any, ...]:
        is_given = cluster.known is not None and mention.text == cluster.known.names[0]
        usage = 0.25 * log(cluster.wordings[mention.text]) + 0.1 * log(mention.likelihood + 0.01)
        is_spoken = bool(mention.form) and outline.voice[mention.span[0]] != NARRATOR  # such a 我 or 你 names nobody
        wording = wording_worth(mention.text, mention.is_name) + usage
        return is_given, mention.is_name, not mention.form, not is_spoken, wording

    mentions = sorted(cluster.mentions, key=lambda mention: mention.span)
    best = max(mentions, key=worth)
    main = next(m.span for m in mentions if m.text == best.text and worth(m)[:-1] == worth(best)[:-1])
    names = tuple(mention.span for mention in mentions if mention.is_name)
    if names and not cluster.goes_by_name:
        main = _usual_noun(cluster, mentions[0].span)
    gender, number, is_person = _attributes(mentions)
    if known := cluster.known:
        gender = gender if known.gender == "unknown" else known.gender
        number = number if known.number == "unknown" else known.number
        is_person = is_person if known.gender == "unknown" else known.gender != "neuter"
    return Entity(tuple(mention.span for mention in mentions), main, names, gender, number, is_person)


def _attributes(mentions: Sequence[FoundMention]) -> tuple[Gender, Number, bool]:
    """Pronouns decide where they can, and the scorers' traits elsewhere."""
    nouns = [mention for mention in mentions if not mention.form] or mentions
    traits = dict(zip(TRAITS, map(fmean, zip(*(noun.traits.tolist() for noun in nouns), strict=True)), strict=True))
    spelt = [SPELT_GENDERS[m.form] for m in mentions if m.form in SPELT_GENDERS and not m.blurred]
    plural = [m.form.endswith(("们", "双方")) for m in mentions if m.form[:1] in tuple("我你他她它双")]
    share = fmean([traits["plural"], *plural])
    number: Number = "plural" if share > _SURE else "singular" if share < 0.5 else "unknown"
    if spelt:
        gender = max(_GENDERS, key=spelt.count)
        return gender, number, gender != "neuter"
    likeliest = max(_GENDERS, key=traits.__getitem__)
    is_sure = traits[likeliest] > _SURE and (likeliest == "neuter" or number == "singular")
    return likeliest if is_sure else "unknown", number, traits["person"] > 0.5


def _mention(outline: Outline, mention: FoundMention, speaker: str) -> Mention:
    gender, number, is_person = _attributes([mention])
    kind: Any = "pronoun" if mention.form else "name" if mention.is_name else "nominal"
    animacy: Any = "animate" if is_person else "inanimate" if gender == "neuter" else "unknown"
    head, quoted = head_word(mention.text) if kind == "nominal" else mention.text, bool(outline.quoted[mention.span[0]])
    joins = number == "plural" and bool(_COORDINATION.search(mention.text))
    return Mention(mention.span, kind, gender, number, animacy, speaker, mention.likelihood, head, joins, quoted)
