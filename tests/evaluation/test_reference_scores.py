import random
import runpy
from dataclasses import replace

import pytest
import spacy

from spacy_bicoref.corpus.document import Document, LabelledOmission, LabelledQuotation
from spacy_bicoref.corpus.examples import to_example
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.evaluation.examples import chain_figures
from spacy_bicoref.evaluation.gold_entities import GoldEntities
from spacy_bicoref.evaluation.mistakes import find_mistakes
from spacy_bicoref.evaluation.reference_scores import ResolutionTally, resolution_tally
from spacy_bicoref.records.resolution import Entity, Link, Omission, Quotation, Resolution

TEXT = "老王进了门，放下1,000元，看见女儿。“吃了吗？”她笑了，跑过来。老王也笑了。"
WANG, DAUGHTER, SHE, WANG_AGAIN, QUOTATION = (0, 2), (17, 19), (26, 27), (34, 36), (20, 26)
STORY = Document(
    "story",
    TEXT,
    clusters=[[WANG, WANG_AGAIN], [DAUGHTER, SHE]],
    pronouns=[SHE],
    omissions=[LabelledOmission(at, "subject", who) for at, who in ((6, WANG), (15, WANG), (30, SHE))],
    quotations=[LabelledQuotation(QUOTATION, WANG)],
)


def resolution(chains=(), links=(), omissions=(), quotations=()):
    return Resolution(
        entities=tuple(Entity(tuple(chain), chain[0]) for chain in chains),
        links=tuple(Link(pronoun, antecedent, referents, 1.0) for pronoun, antecedent, referents in links),
        omissions=tuple(Omission(at, "subject", referent, 0, 1.0) for at, referent in omissions),
        quotations=tuple(Quotation(span, speaker, None, 1.0) for span, speaker in quotations),
    )


def described(guess):
    def words(span):
        return span and TEXT[slice(*span)]

    return [(m.kind, m.place[0], words(m.expected), words(m.given)) for m in find_mistakes(STORY, guess)]


def test_any_place_in_the_clause_and_any_mention_of_the_entity_is_right():
    omissions = [(11, WANG_AGAIN), (15, WANG), (30, DAUGHTER)]
    guess = resolution(STORY.clusters, [(SHE, DAUGHTER, (DAUGHTER,))], omissions, [(QUOTATION, WANG_AGAIN)])
    total = resolution_tally(STORY, guess)
    assert (total.pronouns.link_f, total.chains.conll_f, total.omissions.f1, total.speakers.recall) == (1, 1, 1, 1)
    assert described(guess) == []


def test_each_mistake_is_counted_and_listed():
    chains = [[WANG, (4, 5), SHE], [DAUGHTER, WANG_AGAIN]]
    guess = resolution(chains, [(SHE, WANG, (WANG,))], [(0, WANG), (6, WANG), (30, WANG)], [(QUOTATION, SHE)])
    total = resolution_tally(STORY, guess)
    assert (total.omissions.precision, total.omissions.recall, total.speakers.recall) == (1 / 3, 1 / 3, 0)
    assert described(guess) == [
        ("omission", 0, None, "老王"),
        ("chain", 4, None, "老王"),
        ("omission", 15, "老王", None),
        ("speaker", 20, "老王", "她"),
        ("link", 26, "女儿", "老王"),
        ("omission", 30, "她", "老王"),
        ("chain", 34, "老王", "女儿"),
    ]
    assert ("referent", 26, "女儿", None) in described(resolution(links=[(SHE, DAUGHTER, ())]))


def test_what_is_unlabelled_counts_for_nothing():
    document = Document("partial", TEXT + "他走了。", clusters=[[DAUGHTER, SHE]], partial=True)
    guess = resolution(STORY.clusters, [(SHE, DAUGHTER, (DAUGHTER,))], [(6, WANG)], [(QUOTATION, WANG)])
    total = resolution_tally(document, guess)
    assert total == ResolutionTally(total.pronouns)
    assert total.pronouns.pronouns == 1
    assert find_mistakes(document, guess) == []


def test_a_partial_document_scores_only_the_omissions_that_it_labels():
    document = replace(STORY, omissions=STORY.omissions[:1], partial=True)
    total = resolution_tally(document, resolution(omissions=[(6, WANG), (15, WANG)]))
    assert total.omissions.f1 == 1


def test_words_that_only_hold_a_pronoun_are_not_scored_as_one():
    document = Document("unlisted", "李明其实不弹吉他，他和其他人唱歌。", clusters=[[(0, 2), (9, 10)]])
    assert resolution_tally(document, resolution()).pronouns.pronouns == 1


def test_the_chain_scorer_leaves_out_partial_documents():
    nlp = spacy.blank("zh")
    whole, partial = (to_example(nlp, replace(STORY, partial=flag)) for flag in (False, True))
    whole.predicted = whole.reference
    assert chain_figures([whole, partial], "exact", False)["coref_conll_f"] == 1


def spoilt(document, rng):
    """The labels with spans moved, dropped and swapped, and chains cut and joined."""
    mentions = [mention for chain in document.clusters for mention in chain] or [(0, 1)]

    def near(span):
        start, end = rng.choice(mentions) if rng.random() < 0.15 else span
        return (min(max(0, start + rng.randint(-4, 3)), end - 1) if rng.random() < 0.3 else start), end

    def place(at):
        return max(0, at + rng.choice([0, 0, 0, 3, -2, 9]))

    chain_of, unwrap = {}, GoldEntities(document).unwrap  # a mention is in one chain, with or without its marks
    for number, chain in enumerate(document.clusters):
        for mention in chain * 2:
            chain_of.setdefault(unwrap(*near(mention)), number if rng.random() < 0.8 else rng.randint(0, 9))
    chains = [sorted(m for m in chain_of if chain_of[m] == number) for number in set(chain_of.values())]
    omissions = sorted((place(o.at), near(o.antecedent)) for o in document.omissions or () if rng.random() < 0.9)
    quotations = [((place(q.span[0]), q.span[1]), near(q.speaker)) for q in document.quotations or ()]
    return sorted(chains), omissions, quotations


@pytest.mark.parametrize("name", ["eval/real-dev", "eval/chapters-dev", "eval/speakers-dev", "corpus/hard-dev"])
def test_it_agrees_with_the_yardstick(shared, monkeypatch, name):
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    yardstick = runpy.run_path(str(shared / "tools/score_references.py"))
    rng, total, lines = random.Random(0), ResolutionTally(), {}
    for document in read_jsonl(shared / f"{name}.jsonl"):
        chains, omissions, quotations = spoilt(document, rng)
        total += resolution_tally(document, resolution(chains, (), omissions, quotations))
        lines[document.id] = {
            "entities": [{"mentions": chain} for chain in chains],
            "omitted": [{"at": at, "referent": referent} for at, referent in omissions],
            "quotes": [{"span": span, "speaker": speaker} for span, speaker in quotations],
        }
    theirs = yardstick["score"](yardstick["read"](shared / f"{name}.jsonl"), lines)
    ours = {
        "chain_F1": total.chains.conll_f,
        "omitted_P": total.omissions.precision,
        "omitted_F": total.omissions.f1,
        "speaker_accuracy": total.speakers.recall,
    }
    assert 20 < theirs["speaker_accuracy"] < 90
    assert {key: round(100 * figure, 1) for key, figure in ours.items()} == {key: theirs.get(key, 0) for key in ours}
