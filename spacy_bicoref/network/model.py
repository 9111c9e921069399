"""The network as a model: it reads a text passage by passage, and keeps a ledger of its entities."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from ..archive import BUNDLED, Archive
from ..errors import BicorefError
from ..model import ModelSettings, WeighedCandidate
from ..records.hints import Hints
from ..records.offsets import Offsets
from ..records.resolution import Mention, Resolution
from .assembly import assemble
from .calibration import Calibration
from .compiled import CompiledScorers
from .decoding import Answer, Decoder
from .encoder import Encode, Encoder
from .ledger import Ledger
from .outline import FILLER, Outline, respelt
from .passages import cut_passages, read_passage, score_passage, with_margins
from .queries import Kind
from .read_ahead import one_blas_thread, reading_ahead
from .scorers import Widths

EVIDENCE_VERSION = 1  # of all that the scorers are given; weights are meaningless under another


@cache
def bundled_network(preset: str) -> Archive:
    return Archive.load(BUNDLED / f"network-{preset}.npz")


class Network:
    needs_parse = needs_english = False
    gives_chains = True

    def __init__(self, settings: ModelSettings) -> None:
        self.archive = archive = settings.weights or bundled_network(settings.preset)
        if archive.values["evidence"] > EVIDENCE_VERSION:
            raise BicorefError("These weights were trained by a newer release. Upgrade spacy_bicoref.")
        self.encoder = Encoder(archive.part("encoder"), settings.encoder)
        scorers = archive.part("scorers")
        self.scorers = CompiledScorers(scorers.arrays, Widths(**scorers.values))
        self.calibration = Calibration(**archive.values["calibration"])

    def to_archive(self) -> Archive:
        return self.archive

    def read_ahead(self, texts: Sequence[str]) -> Encode:
        seen = (text[slice(*with_margins(span, text))] for text in map(respelt, texts) for span in cut_passages(text))
        return reading_ahead(self.encoder, seen, sum(map(len, texts)))

    def find_mentions(self, text: str, hints: Hints, threshold: float | None) -> Sequence[Mention]:
        mentions = self.resolve(text, hints, None).mentions
        return [mention for mention in mentions if mention.kind == "pronoun" or mention.likelihood >= (threshold or 0)]

    def resolve(self, text: str, hints: Hints, threshold: float | None) -> Resolution:
        outline, ledger, answers = self.decode(text, hints)
        calibration = self.calibration if threshold is None else self.calibration._replace(link_threshold=threshold)
        return assemble(outline, ledger.clusters, answers, calibration)

    def weigh_candidates(self, text: str, hints: Hints, pronoun: Offsets) -> Sequence[WeighedCandidate]:
        answers = (answer for answer in self.decode(text, hints, rivals=True)[2] if answer.key[0] == Kind.PRONOUN)
        return [
            WeighedCandidate(*rival) for answer in answers if answer.key[1][1] == pronoun[1] for rival in answer.rivals
        ]

    def decode(self, text: str, hints: Hints, rivals: bool = False) -> tuple[Outline, Ledger, list[Answer]]:
        outline, ledger = Outline(text, hints.speakers, hints.spelling == "loose"), Ledger()
        encode, known = hints.ahead or self.read_ahead([text]), hints.entities.find(text)
        names = sorted(known)
        given = sorted((start + (outline.text[start] == FILLER), end) for start, end in hints.mentions or ())

        def answers_in(span: Offsets) -> list[Answer]:
            fixed = [name for name in _beginning_in(names, span) if name[1] <= span[1]]
            passage = read_passage(encode, self.scorers, outline, span, fixed)
            if hints.mentions is not None:
                kept = [*_beginning_in(given, span), *fixed]
                passage = passage._replace(mentions={m: passage.mentions.get(m, 0.5) for m in kept})
            texts = {mention: outline.text[slice(*mention)] for mention in passage.mentions}
            context = ledger.context(span[0], texts.values())
            if not texts and not any(old.key[0] <= Kind.PRONOUN for old in context):
                return []
            scores = score_passage(self.scorers, outline, passage, context, known, hints.objects)
            decoder = Decoder(scores, ledger, known)
            answers = list(decoder.answers(rivals))
            ledger.remember(decoder.settled(), texts)
            return answers

        with one_blas_thread():
            return outline, ledger, [answer for span in cut_passages(text) for answer in answers_in(span)]


def _beginning_in(spans: Sequence[Offsets], stretch: Offsets) -> Sequence[Offsets]:
    return spans[bisect_left(spans, (stretch[0], 0)) : bisect_left(spans, (stretch[1], 0))]


def network_archive(preset: str, encoder: Archive, scorers: Archive, calibration: Calibration) -> Archive:
    archive = Archive.of({"encoder": encoder, "scorers": scorers})
    archive.values |= {"model": "network", "preset": preset, "evidence": EVIDENCE_VERSION}
    archive.values["calibration"] = calibration._asdict()
    return archive
