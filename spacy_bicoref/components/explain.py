"""`explain`: a pronoun's best candidates, with each resolver's probability and the strongest evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Span, Token

from ..errors import BicorefError
from ..records.resolution import Mention
from .resolution import stored_resolution
from .storage import covering_span


@dataclass(frozen=True)
class Candidate:
    span: Span
    probability: float  # mentions of one entity add up
    chinese: float | None  # these three and the evidence are the ranker's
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
            lines.append(f"  {c.probability:.2f} {c.span.text}" + ("" if c.chinese is None else f" ({figures})"))
            lines += [f"       {weight:+.1f} {topic}" for topic, weight in c.evidence[:3]]
        return "\n".join(lines)


def explain(nlp: Language, pronoun: Span | Token, top: int = 3) -> Explanation:
    """Weigh the candidates of a pronoun in a Doc that `nlp` processed. The Doc is left as it is."""
    from .bilingual_pronoun import BilingualPronoun

    resolver = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, BilingualPronoun)), None)
    if resolver is None:
        raise BicorefError('This pipeline has no resolver. Call nlp.add_pipe("bilingual_pronoun") first.')
    doc, (reading,) = pronoun.doc, resolver.read([pronoun.doc])
    assert reading is not None
    span = doc[pronoun.i : pronoun.i + 1] if isinstance(pronoun, Token) else pronoun
    cleaned, (hints, _) = reading.cleaned, resolver.hints_with_english(doc, reading)
    start, end = cleaned.from_original(span.start_char, span.end_char)
    mentions: Sequence[Mention] = cleaned.applied(stored_resolution(doc)).mentions
    if not mentions and start < end:
        mentions = resolver.coref_model.find_mentions(cleaned.text, hints, None)
    found = [m.span for m in mentions if m.kind == "pronoun" and m.span[0] < end and start < m.span[1]]
    if not found:
        raise BicorefError(f'"{span.text}" is not a pronoun here. Pass one of doc.spans["pronouns"].')
    weighed = resolver.coref_model.weigh_candidates(cleaned.text, hints, found[0])
    candidates = [
        Candidate(covering_span(doc, cleaned.to_original(*one.span)), *one[1:5], list(one.evidence))
        for one in weighed[:top]
    ]
    return Explanation(span, candidates, max(0.0, 1 - sum(one.probability for one in weighed)))
