"""`explain`: a pronoun's best candidates, with each resolver's probability and the strongest evidence."""

import math
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Span, Token

from ..errors import BicorefError
from .links import covering_span


@dataclass(frozen=True)
class Candidate:
    span: Span
    probability: float  # the ranker's; mentions of one entity add up
    chinese: float
    english: float | None  # None where the pair is not aligned
    mixed: float | None
    evidence: list[tuple[str, float]]  # topics and their log odds against the best rivals, strongest first


@dataclass(frozen=True)
class Explanation:
    pronoun: Span
    candidates: list[Candidate]
    no_antecedent: float

    def __str__(self) -> str:
        lines = [f"{self.pronoun.text}: no antecedent {self.no_antecedent:.2f}"]
        for c in self.candidates:
            resolvers = zip(("Chinese", "English", "mixed"), (c.chinese, c.english, c.mixed), strict=True)
            figures = ", ".join(f"{name} {'NA' if p is None else format(p, '.2f')}" for name, p in resolvers)
            lines.append(f"  {c.probability:.2f} {c.span.text} ({figures})")
            lines += [f"       {weight:+.1f} {topic}" for topic, weight in c.evidence[:3]]
        return "\n".join(lines)


def explain(nlp: Language, pronoun: Span | Token, top: int = 3) -> Explanation:
    """Weigh the candidates of a pronoun in a Doc that `nlp` processed. The Doc is left as it is."""
    from ..resolvers.explanation import weigh_candidates
    from .bilingual_pronoun import BilingualPronoun, pairs_of

    resolver = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, BilingualPronoun)), None)
    if resolver is None:
        raise BicorefError('This pipeline has no resolver. Call nlp.add_pipe("bilingual_pronoun") first.')
    doc = pronoun.doc
    span = doc[pronoun.i : pronoun.i + 1] if isinstance(pronoun, Token) else pronoun
    ((reading, discourse),) = resolver.discourses([doc])
    offsets = [reading.offsets(mention) for mention in discourse.mentions]
    found = [i for i in discourse.pronouns if offsets[i][0] < span.end_char and span.start_char < offsets[i][1]]
    if not found:
        raise BicorefError(f'"{span.text}" is not a pronoun here. Pass one of doc.spans["pronouns"].')
    pairs = pairs_of(discourse, resolver.translating(doc, reading, discourse))
    weighed = weigh_candidates(resolver.learned, pairs, reading.encoding, found[0])
    candidates = [
        Candidate(covering_span(doc, offsets[mention]), p, chinese, _or_none(english), _or_none(mixed), evidence)
        for mention, p, (chinese, english, mixed), evidence in weighed[:top]
    ]
    return Explanation(span, candidates, max(0.0, 1 - sum(one.probability for one in weighed)))


def _or_none(probability: float) -> float | None:
    return None if math.isnan(probability) else probability
