"""The ranker's evidence that does not depend on how earlier pronouns were resolved."""

import numpy as np
from scipy.special import logit

from ..encoder.encoding import ATTENTION_SIZE, Encoding
from ..learning.hashing import Columns, Templates, bucket, string_columns
from ..learning.network import Block
from ..lexicon.word_knowledge import word_knowledge
from ..mentions.extraction import running_total
from .bilingual import BilingualPairs
from .layout import Layout

_SHARED = (
    *("role", "lead", "dep", "role dep", "before", "before_tag", "after", "after_tag", "after_tag after_tag2"),
    *("after2", "governor", "governor_dep", "next_verb", "previous_verb", "opener", "root_path", "in_aside", "source"),
    *("lead before_tag after_tag", "english_form", "english_dep", "clause_closer", "place"),
)
PRONOUN = Templates(
    *_SHARED, "text", "base", "base role", "base source", "base after", "base before", "base english_form", "base lead"
)
CANDIDATE = Templates(
    *_SHARED,
    *("head", "base", "kind", "tag", "entity", "first", "last_character", "first_character", "length kind"),
    *("gender", "number", "animacy", "nesting", "nesting role", "is_first kind", "english_head"),
)
PAIR = Templates(
    *("sentences", "clauses", "mentions", "characters", "lines", "forward p.base", "forward p.source a.role"),
    *("sentences p.base", "clauses p.base", "clauses a.role p.role", "sentences a.role a.kind", "a.role p.base"),
    *("clauses a.role p.base", "subjects a.role", "subjects p.base", "fitting p.base", "fitting_subjects a.role"),
    *("fit p.base", "a.gender p.base", "a.number p.base", "a.animacy p.base", "a.kind a.entity p.base"),
    *(
        "a.head p.base",
        "a.last_character p.base",
        "a.base p.base",
        "a.base p.base voices",
        "a.base p.base voices turns",
    ),
    *("voices p.base a.kind", "voices lines p.base", "is_speaker p.base p.source", "names_voice p.base"),
    *("path", "path p.base", "same_governor p.base", "same_after", "same_verb", "adjacent p.base"),
    *("a.place p.base", "a.in_aside p.in_aside", "clauses p.opener a.role", "clauses a.opener", "next_use p.base"),
    *("next_use p.role", "near_verb a.role", "a.english_gender p.base", "a.english_number p.base"),
    *("a.english_gender p.english_gender", "a.english_number p.english_number", "english_same_head"),
)
_SURFACE = (
    *("after", "after2", "after_tag2", "governor_dep", "next_verb", "previous_verb", "opener", "clause_closer"),
    *("last_character", "first_character", "lead", "source"),
)
_VERBS = frozenset({"VV", "VA", "VE"})
_REACH = 7  # tokens searched for a verb


def static_blocks(pairs: BilingualPairs, probabilities: np.ndarray, encoding: Encoding | None) -> list[Block]:
    """Blocks for pronouns, candidates and pairs. `probabilities` are PR^C, PR^E and PR^M for each pair, NaN for NA."""
    layout, candidates = pairs.layout, pairs.candidates
    atoms, verbs = _mention_atoms(pairs)
    rows, index = np.unique(candidates.mentions, return_inverse=True)
    knowledge, mentions = word_knowledge(), layout.discourse.mentions
    verb_vectors = knowledge.embed(verbs)
    pronouns = candidates.pronouns
    after = [layout.discourse.parse.words[_possessed(layout, i)] for i in pronouns.tolist()]
    pronoun_dense = [verb_vectors[pronouns], knowledge.embed(after)]
    shares = np.vstack([pairs.english.shares, np.zeros(4, np.float32)])[pairs.counterparts]
    attributes = logit(
        np.column_stack([layout.likelihood, layout.animate, layout.female, layout.plural]).clip(0.01, 0.99)
    )
    candidate_dense = [knowledge.embed([mentions[i].head_word for i in rows.tolist()]), attributes[rows], shares[rows]]
    fit = layout.fit(candidates.mentions, candidates.anaphors)
    known = ~np.isnan(probabilities)
    odds = logit(np.where(known, probabilities, 0.1).clip(1e-3, 1 - 1e-3))
    distance = np.log1p(np.abs(layout.starts[candidates.anaphors] - layout.ends[candidates.mentions])).clip(0, 6.5)
    pair_dense = [odds, np.column_stack([known[:, 1], pairs.alignment_probability, fit, distance])]
    if encoding:
        pronoun_dense.append(encoding.states(layout.starts[pronouns]))
        starts, lasts = layout.starts[rows], layout.ends[rows] - 1
        candidate_dense.append(sum(encoding.states(np.maximum(lasts - back, starts)) for back in (0, 0, 1, 2)) / 4)
        pair_dense.append(_attention(pairs, encoding))
    return [
        Block(
            PRONOUN({k: v[pronouns] for k, v in atoms.items()}),
            np.hstack(pronoun_dense, dtype=np.float16),
            candidates.groups,
        ),
        Block(CANDIDATE({k: v[rows] for k, v in atoms.items()}), np.hstack(candidate_dense, dtype=np.float16), index),
        Block(PAIR(_pair_atoms(pairs, atoms, fit)), np.hstack(pair_dense, dtype=np.float16)),
    ]


def _possessed(layout: Layout, i: int) -> int:
    """The word after a mention, past any 的."""
    words, token = layout.discourse.parse.words, layout.discourse.mentions[i].last + 1
    return min(token + (token < len(words) and words[token] == "的"), len(words) - 1)


def _mention_atoms(pairs: BilingualPairs) -> tuple[Columns, list[str]]:
    """Also the verb that says most about each mention."""
    layout = pairs.layout
    parse, mentions = layout.discourse.parse, layout.discourse.mentions
    words, tags = [*parse.words, "", ""], [*parse.tags, "", ""]
    clauses = layout.clause_at[parse.starts]
    openers, closers = np.searchsorted(clauses, clauses).tolist(), np.searchsorted(clauses, clauses, "right").tolist()
    rows, verbs = [], []
    for i, mention in enumerate(mentions):
        opener, closer, after = openers[mention.first], closers[mention.last], mention.last + 1
        opener += tags[opener] == "PU"
        following = next((words[t] for t in range(after, min(closer, after + _REACH)) if tags[t] in _VERBS), "")
        earlier = range(mention.first - 1, max(opener, mention.first - _REACH) - 1, -1)
        previous = next((words[t] for t in earlier if tags[t] in _VERBS), "")
        verbs.append(previous or following if layout.roles[i] == 2 else following or previous)
        rows.append(
            (
                *(words[after], words[after + 1], tags[after + 1], parse.deps[parse.heads[layout.pairs.anchors[i]]]),
                *(following, previous, words[opener] if opener < mention.first else "", words[closer][:1]),
                *(mention.text[-1], mention.text[0], layout.lead[i], layout.sources[i]),
            )
        )
    atoms = layout.pairs.atoms | string_columns(_SURFACE, rows)
    for name in ("form", "dep", "head", "gender", "number"):
        atoms[f"english_{name}"] = np.append(pairs.english.atoms[name], np.uint64(0))[pairs.counterparts]
    reach = np.maximum.accumulate(np.append(0, layout.ends[:-1]))
    atoms |= {
        "role": layout.roles,
        "base": layout.bases,
        "in_aside": layout.in_aside,
        "length": bucket(layout.ends - layout.starts, (2, 3, 4, 5, 7, 11, 16)),
        "nesting": np.sign(reach - layout.ends) + 1 + 3 * np.append(layout.starts[1:] < layout.ends[:-1], False),
        "is_first": layout.entities == np.arange(len(mentions)),
        "place": bucket(layout.sentences, (1, 2)) + 3 * (layout.starts < 2),
    }
    return atoms, verbs


def _pair_atoms(pairs: BilingualPairs, atoms: Columns, fit: np.ndarray) -> Columns:
    layout, candidates = pairs.layout, pairs.candidates
    a, p = candidates.mentions, candidates.anaphors
    sides = {"a.": a, "p.": p}
    columns = {name: atoms[name[2:]][sides[name[:2]]] for name in PAIR.atoms if name[:2] in sides}
    forward = a > p

    def apart(values: np.ndarray, cuts: tuple[int, ...]) -> np.ndarray:
        return bucket(np.abs(values[p] - values[a]), cuts) + 20 * forward

    def nearer(flags: np.ndarray) -> np.ndarray:
        """How many flagged candidates lie between each one and its pronoun."""
        total = running_total(flags & ~forward)
        return (total[:-1] - total[candidates.offsets[candidates.groups]]).clip(0, 4) + 20 * forward

    def same(name: str) -> np.ndarray:
        return atoms[name][a] == atoms[name][p]

    likely = layout.likelihood[a] > 0.1
    voice, other = layout.speakers[p], layout.speakers[a]
    relatives = (voice, layout.previous_speakers[p], layout.next_speakers[p])
    voices = sum((other == relative) << bit for bit, relative in enumerate(relatives))
    governors = np.array(layout.discourse.parse.heads)[layout.pairs.anchors]
    has_verb = atoms["next_verb"][p] != string_columns(("",), [("",)])[""][0]
    return columns | {
        "forward": forward,
        "sentences": apart(layout.sentences, (1, 2, 3, 4, 6, 10)),
        "clauses": apart(layout.clauses, (1, 2, 3, 4, 6, 9, 14)),
        "lines": apart(layout.lines, (1, 2, 3, 5)),
        "turns": np.where((layout.turns[a] < 0) | (layout.turns[p] < 0), 50, apart(layout.turns, (1, 2, 3, 4, 5))),
        "mentions": bucket(p - a, (0, 2, 3, 4, 5, 7, 10, 15, 23, 40)),
        "characters": bucket(layout.starts[p] - layout.ends[a], (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)),
        "adjacent": (layout.starts[p] - layout.ends[a]).clip(-1, 3) + 1,
        "subjects": nearer(layout.is_subject[a] & likely),
        "fitting": nearer((fit > 0.5) & likely),
        "fitting_subjects": nearer((fit > 0.5) & likely & layout.is_subject[a]),
        "fit": bucket(fit, (0.03, 0.1, 0.25, 0.5, 0.75, 0.95)),
        "voices": voices + 8 * (voice == 0) + 16 * (other == 0) + 32 * (layout.previous_speakers[a] == voice),
        "is_speaker": layout.speaker_mentions[p] == a,
        "names_voice": sum((layout.names_speaker[a] == relative) << bit for bit, relative in enumerate(relatives)),
        "path": pairs.paths,
        "same_governor": governors[a] == governors[p],
        "same_after": same("after") + 2 * (same("after") & same("after2")),
        "same_verb": has_verb * (1 + same("next_verb") + 2 * (atoms["previous_verb"][a] == atoms["next_verb"][p])),
        "near_verb": np.where(layout.clauses[a] == layout.clauses[p], atoms["before"][p], 0),
        "next_use": _next_use(layout, a, p),
        "english_same_head": same("english_head") + 2 * pairs.side.from_dictionary,
    }


def _next_use(layout: Layout, a: np.ndarray, p: np.ndarray) -> np.ndarray:
    """How soon after the pronoun the candidate's entity is named again: one named in the same clause is someone else."""
    size = len(layout.entities)
    ordered = np.sort(layout.entities * size + np.arange(size))
    found = ordered[np.minimum(np.searchsorted(ordered, layout.entities[a] * size + p, "right"), size - 1)]
    later = found % size
    clauses = bucket(layout.clauses[later] - layout.clauses[p], (1, 2, 4, 10))
    return np.where((found // size == layout.entities[a]) & (later > p), clauses + 5 * (later == a), 10)


def _attention(pairs: BilingualPairs, encoding: Encoding) -> np.ndarray:
    layout, candidates = pairs.layout, pairs.candidates
    attention = np.zeros((len(candidates.mentions), ATTENTION_SIZE), np.float16)
    for group, pronoun in enumerate(layout.starts[candidates.pronouns].tolist()):
        mentions = candidates.mentions[candidates.of(group)]
        attention[candidates.of(group)] = encoding.attention_to(pronoun, layout.starts[mentions], layout.ends[mentions])
    return attention
