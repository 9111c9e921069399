"""The candidates of the discourse sieve: speakers, addressees and reflexives."""

from ..mentions.speakers import SpokenStretch
from .passage import Proposals, SievePassage, by_same

_REFLEXIVE_REACH = 12  # mentions


def _of_person(passage: SievePassage, person: int) -> list[int]:
    return [i for i in passage.pronouns if passage.mentions[i].person == person]


def same_speaker_i(passage: SievePassage) -> Proposals:
    mentions = passage.mentions
    return by_same(_of_person(passage, 1), lambda i: (mentions[i].speaker, mentions[i].number))


def same_speaker_you(passage: SievePassage) -> Proposals:
    mentions = passage.mentions
    return by_same(_of_person(passage, 2), lambda i: (mentions[i].speaker, mentions[i].number))


def _naming(passage: SievePassage, utterance: SpokenStretch | None, by_text: dict[str, int]) -> list[int]:
    if utterance is None:
        return []
    found = utterance.speaker_mention if utterance.speaker_mention >= 0 else by_text.get(utterance.speaker, -1)
    return [found] if found >= 0 else []


def _first_by_text(passage: SievePassage) -> dict[str, int]:
    return {passage.mentions[i].text: i for i in reversed(passage.phrases)}


def speaker(passage: SievePassage) -> Proposals:
    """ "I" and the mention that names its speaker."""
    by_text = _first_by_text(passage)
    return [(i, found) for i in _of_person(passage, 1) if (found := _naming(passage, passage.utterances[i], by_text))]


def addressee(passage: SievePassage) -> Proposals:
    """ "You" and the other party to the conversation, named or as "I"."""
    mentions, by_text = passage.mentions, _first_by_text(passage)
    says_i = {mentions[i].speaker: i for i in reversed(_of_person(passage, 1)) if mentions[i].number != "plural"}
    proposals: Proposals = []
    for i in _of_person(passage, 2):
        if other := passage.addressee(i):
            as_i = [says_i[other.speaker]] if other.speaker in says_i else []
            proposals.append((i, _naming(passage, other, by_text) + as_i))
    return proposals


def reflexive(passage: SievePassage) -> Proposals:
    """A reflexive and the subjects before it in its sentence."""
    mentions, wordings = passage.mentions, passage.wordings
    return [
        (
            b,
            [
                a
                for a in range(b - 1, max(b - _REFLEXIVE_REACH, -1), -1)
                if wordings[a].subject and mentions[a].sentence == mentions[b].sentence and not passage.nested[a]
                if mentions[a].speaker == mentions[b].speaker and mentions[a].animacy != "inanimate"
            ],
        )
        for b in passage.pronouns
        if wordings[b].reflexive
    ]
