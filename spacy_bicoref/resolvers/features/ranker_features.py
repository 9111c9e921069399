"""The ranker's evidence that does not depend on how earlier pronouns were resolved."""

from typing import Any

import numpy as np

from ...mentions.encoding import Encoding
from ...mentions.extraction import running_total
from ...mentions.feed_forward import FeatureBlock
from ...mentions.hashing import Columns, Templates, bucket, codes, string_columns
from .bilingual import BilingualPairs
from .dense_features import Dense, candidate_dense, pair_dense, pronoun_dense
from .mention_table import MentionTable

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
    *("noun name", "noun kind", "uses tag", "frequency kind", "edge"),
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
    *("a.noun a.kind p.base", "a.name p.base", "a.frequency p.base"),
)
_SURFACE = (
    *("after", "after2", "after_tag2", "governor_dep", "next_verb", "previous_verb", "opener", "clause_closer"),
    *("last_character", "first_character", "lead", "source"),
)


def static_blocks(pairs: BilingualPairs, probabilities: np.ndarray, encoding: Encoding | None) -> list[FeatureBlock]:
    """Blocks for pronouns, candidates and pairs. `probabilities` are PR^C, PR^E and PR^M for each pair, NaN for NA."""
    return [block for block, _ in described_blocks(pairs, probabilities, encoding)]


def described_blocks(
    pairs: BilingualPairs, probabilities: np.ndarray, encoding: Encoding | None
) -> list[tuple[FeatureBlock, Dense]]:
    """Each block with the parts of its dense input."""
    candidates, atoms = pairs.candidates, _mention_atoms(pairs)
    rows, index = np.unique(candidates.mentions, return_inverse=True)
    fit = pairs.layout.fit(candidates.mentions, candidates.anaphors)
    parts = (
        (
            PRONOUN({k: atoms[k][candidates.pronouns] for k in PRONOUN.atoms}),
            pronoun_dense(pairs, encoding),
            candidates.groups,
        ),
        (CANDIDATE({k: atoms[k][rows] for k in CANDIDATE.atoms}), candidate_dense(pairs, rows, encoding), index),
        (PAIR(_pair_atoms(pairs, atoms, fit)), pair_dense(pairs, probabilities, fit, encoding), None),
    )
    return [
        (FeatureBlock(hashed, np.hstack(list(dense.values()), dtype=np.float16), at), dense)
        for hashed, dense, at in parts
    ]


def _mention_atoms(pairs: BilingualPairs) -> Columns:
    layout = pairs.layout
    parse, mentions = layout.discourse.parse, layout.discourse.mentions
    words, tags = [*parse.words, "", ""], [*parse.tags, "", ""]
    rows = []
    for i, mention in enumerate(mentions):
        (opener, closer, previous, following), after = layout.surroundings[i], mention.last + 1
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
        **string_columns(("noun", "name", "uses"), layout.kinds),
        "frequency": bucket(np.bincount(layout.entities)[layout.entities], (2, 3, 5)),
        "edge": bucket(np.array([finding.edge for finding in layout.discourse.findings]), (0.2, 0.5, 0.8, 0.95)),
        "role": layout.roles,
        "base": layout.bases,
        "in_aside": layout.in_aside,
        "length": bucket(layout.ends - layout.starts, (2, 3, 4, 5, 7, 11, 16)),
        "nesting": np.sign(reach - layout.ends) + 1 + 3 * np.append(layout.starts[1:] < layout.ends[:-1], False),
        "is_first": layout.entities == np.arange(len(mentions)),
        "place": bucket(layout.sentences, (1, 2)) + 3 * (layout.starts < 2),
    }
    return atoms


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
    has_verb = atoms["next_verb"][p] != codes([""])[0]
    relations: dict[str, Any] = {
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
    return columns | relations


def _next_use(layout: MentionTable, a: np.ndarray, p: np.ndarray) -> np.ndarray:
    """How soon after the pronoun the candidate's entity is named again. In the same clause, it is someone else."""
    size = len(layout.entities)
    ordered = np.sort(layout.entities * size + np.arange(size))
    found = ordered[np.minimum(np.searchsorted(ordered, layout.entities[a] * size + p, "right"), size - 1)]
    later = found % size
    clauses = bucket(layout.clauses[later] - layout.clauses[p], (1, 2, 4, 10))
    return np.where((found // size == layout.entities[a]) & (later > p), clauses + 5 * (later == a), 10)
