"""Build weights/english_gender.npz from Bergsma and Lin's counts."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import typer

from spacy_bicoref.archive import Archive
from spacy_bicoref.lexicon.dictionary import pack_lines
from spacy_bicoref.lexicon.english_gender import FIRST_NAME, PERSON, THING
from spacy_bicoref.training.upstream import require_upstream

from ..options import UPSTREAM, Output, Upstream
from .cedict import FILE, Headword, measure_words, noun_gloss, phrases, read_cedict

_STEPS = 20  # a share is stored in twentieths
_FREQUENT = 25
_RARE = 4  # enough for the head of a gloss
# A word alone, as the last of a phrase ("! word") or as the first ("word !").
_ROW = re.compile(rb"(! )?([a-z][a-z'-]*)( !)?\t(\d+) (\d+) (\d+) (\d+)\s*")
_PERSON_ENDINGS = tuple(
    "人者员师家手民工官长士生徒客商匠夫妇女男父母兄弟姐妹友主王帝犯贼兵将臣僧童侣使迷娘婆爷叔汉裔东霸"
)
_AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ent", "ee", "man", "person")


def person_votes(headwords: Iterable[Headword]) -> dict[str, list[bool]]:
    """For the head of each gloss, whether each Chinese word that it glosses looks like a word for a person."""
    votes = defaultdict(list)
    for headword in headwords:
        is_person = headword.word.endswith(_PERSON_ENDINGS) or bool({"位", "名"} & set(measure_words(headword)))
        wordings = (phrase for text in headword.definitions for phrase in phrases(text) if not phrase.startswith("to "))
        for head in {noun_gloss(phrase).rpartition(" ")[2] for phrase in wordings}:
            votes[head].append(is_person)
    return votes


def _denotation(word: str, shares: np.ndarray, votes: list[bool]) -> int:
    """The counts alone take "tear" for a person, after "her tears", and "shareholder" for a firm."""
    human, neuter = int(shares[0]) + int(shares[1]), int(shares[2])
    by_counts = human / max(human + neuter, 1)
    by_ending = 0.6 if word.endswith(_AGENT_ENDINGS) else 0.0
    by_chinese = (sum(votes) + by_ending) / (len(votes) + 1)
    score = 0.6 * by_chinese + 0.4 * by_counts + 0.1 * by_ending
    return PERSON if score > 0.47 else THING if votes and score < 0.4 else 0


def derive_shares(lines: Iterable[bytes], gloss_heads: Mapping[str, list[bool]]) -> Archive:
    counts: dict[str, list[int]] = {}
    for match in filter(None, map(_ROW.fullmatch, lines)):
        key = match[2].decode() + (FIRST_NAME if match[3] else "")
        before = counts.get(key, [0, 0, 0, 0])
        counts[key] = [old + int(new) for old, new in zip(before, match.groups()[3:], strict=True)]
    keys = sorted(key for key, row in counts.items() if _is_kept(key, row, gloss_heads))
    table = np.array([counts[key] for key in keys], float).reshape(-1, 4) + 0.25
    shares = np.rint(_STEPS * table / table.sum(axis=1, keepdims=True)).astype(np.uint8)
    kinds = [_denotation(key, row, gloss_heads.get(key, [])) for key, row in zip(keys, shares, strict=True)]
    return Archive({"keys": pack_lines(keys), "shares": shares.T.copy(), "kinds": np.array(kinds, np.uint8)})


def _is_kept(key: str, row: list[int], gloss_heads: Mapping[str, list[bool]]) -> bool:
    if key.endswith(FIRST_NAME):
        return row[0] + row[1] >= max(2 * _RARE, sum(row) / 2)
    return sum(row) >= (_RARE if key in gloss_heads else _FREQUENT)


def main(output: Output, upstream: Upstream = UPSTREAM) -> None:
    """Derive the table of English gender and number shares."""
    require_upstream(upstream, ["bergsma-gender", "cc-cedict"])
    heads = person_votes(read_cedict(upstream / FILE))
    with gzip.open(upstream / "bergsma-gender/gender.data.gz") as lines:
        archive = derive_shares(lines, heads)
    archive.save(output)
    typer.echo(f"Wrote {archive.arrays['shares'].shape[1]:,} words to {output}")
