import re

import pytest
import spacy

from spacy_bicoref.components.resolution import store_resolution
from spacy_bicoref.corpus.draft import parse_marks
from spacy_bicoref.records.entities import numbered
from spacy_bicoref.records.resolution import Entity, Link, Mention, Omission, Resolution
from spacy_bicoref.text.clean import simplify
from spacy_bicoref.text.pronouns import PRONOUN

FLAGGED = re.compile(r"\{([\d+]+)([NFMTP的宾?]*)")


def resolution_of(marked):
    """The corpus guide's notation, with flags after the number.

    N is a name; F, M and T make the entity female, male or a thing, and P plural; ? is doubtful; 的 is possessive, and
    宾 an omitted object.
    """
    text, marks = parse_marks(FLAGGED.sub(r"{\1", marked))
    labels = list(zip(marks, FLAGGED.findall(marked), strict=True))
    found = sorted((mark.span, *label) for mark, label in labels if mark.kind == "mention")
    gaps = [(mark.span[0], *label) for mark, label in labels if mark.kind != "mention"]
    pronouns = [s for s, _, _ in found if re.fullmatch(f"{PRONOUN.pattern}|TA", simplify(text[slice(*s)]))]
    entities = {}
    for key in {key for _, key, _ in found}:
        own = {span: flags for span, other, flags in found if other == key}
        names, flags = tuple(span for span in own if "N" in own[span]), "".join(own.values())
        main = (*names, *(span for span in own if span not in pronouns), *own)[0]
        gender = next(
            (g for flag, g in zip("FMT", ("female", "male", "neuter"), strict=True) if flag in flags), "unknown"
        )
        number = "plural" if "P" in flags or "+" in key else "singular"
        entities[key] = Entity(tuple(own), main, names, gender, number, gender != "neuter")
    links = []
    for span, key, flags in found:
        referents = tuple(entities[part].main for part in key.split("+"))
        if span in pronouns and referents[0] not in pronouns:
            links.append(Link(span, referents[-1], referents, 0.2 if "?" in flags else 0.99, "的" in flags, key))
    omissions = []
    for at, key, flags in gaps:
        role = "owner" if "的" in flags else "object" if "宾" in flags else "subject"
        omissions.append(Omission(at, role, entities[key].main, key, 0.2 if "?" in flags else 0.99))
    mentions = tuple(Mention(span, "pronoun") for span in pronouns)
    return text, numbered(Resolution(mentions, (), tuple(links), tuple(omissions)), entities)


@pytest.fixture(scope="session")
def labelled():
    return resolution_of


@pytest.fixture(scope="session")
def marked_doc():
    """A Doc that holds the labels as its Resolution, so that no test of wording depends on any weights."""
    nlp = spacy.blank("zh")

    def build(marked):
        text, resolution = resolution_of(marked)
        doc = nlp.make_doc(text)
        store_resolution(doc, resolution)
        doc.spans["pronouns"] = []
        return doc

    return build


@pytest.fixture(scope="session")
def network():
    nlp = spacy.blank("zh")
    nlp.add_pipe("bilingual_pronoun", config={"preset": "accurate", "spelling": "loose"})
    return nlp
