"""Spelling 他, 她 and 它 as their entities require."""

from ..lexicon import persons
from ..records.resolution import Entity, Gender, Link
from .edits import Edit
from .patterns import CONJUNCTIONS
from .source import Source

SURE_SPELLING = 0.4  # the least score of a link, for its pronoun to be spelt anew
SPELLINGS: dict[Gender, str] = {"male": "他", "female": "她", "neuter": "它"}
GENDERS = {character: gender for gender, character in SPELLINGS.items()}
_SEXED: tuple[tuple[Gender, frozenset[str]], ...] = (("male", persons.MALE), ("female", persons.FEMALE))


def spelling_edits(source: Source) -> list[Edit]:
    """One character for one. 他 may stand for anything, so it gives way more easily than 她 or 它."""
    genders = [(_stated_gender(source, entity), likely_gender(source, entity)) for entity in source.entities]
    edits = []
    for link in source.resolution.links:
        start, pronoun = link.pronoun[0], source.words(link.pronoun)
        if pronoun[:1] not in GENDERS or link.entity is None or link.score < SURE_SPELLING:
            continue
        stated, likely = genders[link.entity]
        gender = likely if pronoun[0] == "他" else stated
        if pronoun[1:2] in ("们", "俩"):
            gender = _group_gender(source, link, gender) if pronoun[0] == "他" else "unknown"
        if SPELLINGS.get(gender, pronoun[0]) != pronoun[0]:
            edits.append(source.edit((start, start + 1), SPELLINGS[gender], link.score, link.entity))
    return edits


def is_organisation(source: Source, entity: Entity) -> bool:
    """Such an entity may be 它 or 他们, and "it" or "they". A thing with a name may well be one."""
    endings = tuple(persons.ORGANISATIONS)
    return not entity.is_person and (
        bool(entity.names) or any(source.words(m).endswith(endings) for m in entity.mentions)
    )


def _stated_gender(source: Source, entity: Entity) -> Gender:
    """What its nouns say outright, as 妈妈 and 王先生 do."""
    nouns = (span for span in entity.mentions if entity.is_person and span not in source.pronouns)
    stated = {noun_gender(source.words(span), span in source.names) for span in nouns} - {"unknown"}
    return stated.pop() if len(stated) == 1 else "unknown"


def noun_gender(words: str, is_name: bool) -> Gender:
    heads = {words[-size:] for size in ((2, 3) if is_name else (1, 2, 3))}
    fitting = (gender for gender, nouns in _SEXED if heads & nouns and not heads & persons.NOT_PERSONS)
    return next(fitting, "unknown")


def likely_gender(source: Source, entity: Entity) -> Gender:
    if (stated := _stated_gender(source, entity)) != "unknown":
        return stated
    if entity.gender != "unknown":
        return entity.gender
    marked = {source.text[a] for a, b in entity.mentions if (a, b) in source.pronouns and a < b} & {"她", "它"}
    return GENDERS[marked.pop()] if len(marked) == 1 else "unknown"


def _group_gender(source: Source, link: Link, own: Gender) -> Gender:
    """他们 is right for any group with a man in it, and for a company."""
    parts = [source.entities[source.entity_of[span]] for span in link.referents if span in source.entity_of]
    if any(is_organisation(source, part) for part in parts):
        return "unknown"
    if len(link.referents) < 2:
        is_list = any(word in source.words(span) for span in link.referents for word in CONJUNCTIONS)
        return "unknown" if is_list and own == "female" else own  # its last noun speaks only for itself
    genders = {likely_gender(source, part) for part in parts}
    return genders.pop() if len(genders) == 1 and len(parts) == len(link.referents) else "unknown"
