import re
from pathlib import Path

import pytest
import spacy

from spacy_bicoref.corpus.draft import parse_marks
from spacy_bicoref.records.entities import regrouped
from spacy_bicoref.records.resolution import Link, Mention, Omission, Quotation, Resolution
from spacy_bicoref.text.pronouns import PRONOUN
from spacy_bicoref.text.sentences import find_quotations

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def zh():
    return spacy.load("zh_core_web_sm")


@pytest.fixture(scope="session")
def en():
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def pipeline(zh):
    """Builds a pipeline of zh_core_web_sm's components and the named ones, each with its config."""

    def build(**components):
        nlp = spacy.blank("zh", vocab=zh.vocab)
        nlp.tokenizer = zh.tokenizer
        for name in zh.pipe_names:
            nlp.add_pipe(name, source=zh)
        for name, config in components.items():
            nlp.add_pipe(name, config=config)
        return nlp

    return build


@pytest.fixture(scope="session")
def fast():
    nlp = spacy.load("zh_core_web_sm")
    nlp.add_pipe("bilingual_pronoun")
    return nlp


@pytest.fixture(scope="session")
def ranker(pipeline):
    return pipeline(bilingual_pronoun={"method": "ranker"})


@pytest.fixture(scope="session")
def blank():
    nlp = spacy.blank("zh")
    nlp.add_pipe("bilingual_pronoun")
    return nlp


@pytest.fixture(scope="session", params=["network", "ranker"])
def method(request):
    return request.param


@pytest.fixture(scope="session")
def each_model(method, fast, ranker):
    return fast if method == "network" else ranker


@pytest.fixture(scope="session")
def referents():
    return lambda doc: [
        (link.pronoun.text, "+".join(s.text for s in link.referents)) for link in doc._.pronoun_antecedents
    ]


@pytest.fixture(scope="session")
def labelled():
    """A text and its Resolution from the notation of the corpus guide, in which `{1=李明}` is a name."""

    def read(inline):
        text, marks = parse_marks(re.sub(r"(\{\d+)=", r"\1:", inline))
        groups, mentions, gaps, said = {}, [], [], {}
        for (kind, (number,), span, _), sign in zip(marks, re.findall(r"\{\d+(.)", inline), strict=True):
            if kind == "speaker":
                said[span[0]] = number
            elif kind != "mention":
                gaps.append((span[0], kind, number))
            else:
                words = text[slice(*span)]
                kind = "name" if sign == "=" else "pronoun" if PRONOUN.fullmatch(words) else "nominal"
                gender = {"他": "male", "她": "female", "它": "neuter"}.get(words, "unknown")
                mentions.append(Mention(span, kind, gender, "plural" if words.endswith("们") else "unknown", "animate"))
                groups.setdefault(number, []).append(span)
        pronouns, firsts = {m.span for m in mentions if m.kind == "pronoun"}, {k: g[0] for k, g in groups.items()}
        things = {s for group in groups.values() if "它" in (text[slice(*s)] for s in group) for s in group}
        links = [Link(s, g[0], (g[0],), 0.9) for g in groups.values() for s in g[1:] if s in pronouns]
        quotations = find_quotations(text.translate(str.maketrans("「」", "“”")))
        resolution = Resolution(
            tuple(sorted(m._replace(animacy="inanimate") if m.span in things else m for m in mentions)),
            links=tuple(sorted(links)),
            omissions=tuple(Omission(at, role, firsts[number], 0, 0.8) for at, role, number in gaps),
            quotations=tuple(Quotation(s, firsts.get(said.get(s[0])), None, 0.7 * (s[0] in said)) for s in quotations),
        )
        return text, regrouped(resolution, groups.values())

    return read
