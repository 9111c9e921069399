"""The mention detector that the ranker, the 2014 resolvers and the sieves share."""

from dataclasses import dataclass

from ..records.hints import Hints
from ..text.pronouns import PRONOUN
from .chinese import Discourse, build_discourse
from .encoder import FrozenEncoder
from .encoding import Encoding
from .pruning import Finding, MentionModel


@dataclass(frozen=True)
class Detector:
    scorer: MentionModel
    encoder: FrozenEncoder | None

    def encode(self, text: str) -> Encoding | None:
        return self.encoder([text])[0] if self.encoder else None

    def __call__(self, hints: Hints, threshold: float | None = None, encoding: Encoding | None = None) -> Discourse:
        """Spans that the hints fix keep an earlier component's estimates, or else get this one's if it has any."""
        parse = hints.parse
        assert parse is not None
        findings = {m.span: Finding(*m.span, *m.finding) for m in hints.found if m.finding}
        if hints.mentions is None or not findings.keys() >= set(hints.mentions):
            encoding = encoding or self.encode(parse.text)
            own = self.scorer(parse, encoding.states if encoding else None, threshold)
            if hints.mentions is None:
                return build_discourse(parse, own, hints.speakers, hints.entities)
            findings = {finding[:2]: finding for finding in own} | findings
        fixed = [findings.get(span) or plain_finding(parse.text, *span, 0.5) for span in hints.mentions]
        return build_discourse(parse, fixed, hints.speakers, hints.entities)


def plain_finding(text: str, start: int, end: int, likelihood: float = 1.0) -> Finding:
    return Finding(start, end, "pronoun" if PRONOUN.fullmatch(text, start, end) else "phrase", likelihood)
