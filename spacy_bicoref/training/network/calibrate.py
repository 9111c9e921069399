"""Fitting a network's scores to how often it is right on documents that it did not learn from."""

from collections.abc import Iterator, Sequence

from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from ...archive import Archive
from ...corpus.document import Document
from ...evaluation.gold_entities import GoldEntities
from ...evaluation.pronoun_scores import PredictedLink, Tally, judge_pronouns, with_pronouns
from ...evaluation.reference_scores import judge_omissions, judge_speakers
from ...network.assembly import link_curve
from ...network.calibration import Calibration, log_odds
from ...network.model import Network
from ...records.hints import Hints
from ...records.resolution import Resolution
from ...text.clean import simplify
from .gold import cleaned_with_speakers

_FEW = 30  # right or wrong cases; a curve fitted on fewer would follow their noise


def calibrated(network: Network, documents: Sequence[Document]) -> Archive:
    """The network's weights, with new curves where there are cases enough."""
    before, cases = network.calibration, dict[str, list[tuple[float, bool]]]()
    network.calibration = Calibration({name: curve for name, curve in before.curves.items() if not curve[0]}, 0, 0.05)
    for document in tqdm(documents, desc="Calibrating", unit="text"):
        cleaned, speakers = cleaned_with_speakers(document)
        resolution = cleaned.restored(network.resolve(cleaned.text, Hints(speakers), None))
        for curve, probability, is_right in _cases(with_pronouns(document), resolution):
            cases.setdefault(curve, []).append((log_odds(probability), is_right))
    curves = dict(before.curves)
    for curve, seen in cases.items():
        odds, right = [[value] for value, _ in seen], [is_right for _, is_right in seen]
        if min(right.count(True), right.count(False)) >= _FEW:
            fitted = LogisticRegression(C=100).fit(odds, right)
            curves[curve] = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    network.calibration = before._replace(curves=curves)
    return Archive(network.archive.arrays, network.archive.values | {"calibration": network.calibration._asdict()})


def _cases(document: Document, resolution: Resolution) -> Iterator[tuple[str, float, bool]]:
    """A link is right only if its referent is, too."""
    scores = {link.pronoun[0]: link.score for link in resolution.links}
    for (start, end), _, counts in judge_pronouns(
        document, map(PredictedLink.of, resolution.links), GoldEntities(document)
    ):
        if (own := Tally(*counts)).linked:
            is_right = bool(own.linked_right and own.named == own.named_right)
            yield link_curve(simplify(document.text[start:end])), scores[start], is_right
    for gap in resolution.omissions if document.omissions is not None else ():
        verdicts = judge_omissions(document, resolution._replace(omissions=(gap,)))
        yield "omission", gap.score, any(verdict.is_right for verdict in verdicts)
    scores = {quotation.span[0]: quotation.score for quotation in resolution.quotations}
    for verdict in judge_speakers(document, resolution):
        if verdict.given and verdict.place[0] in scores:
            yield "quotation", scores[verdict.place[0]], verdict.is_right
