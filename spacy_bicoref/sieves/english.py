"""From an English parse to a passage."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby

from ..alignment.english_mentions import find_english_mentions, quotation_numbers
from ..lexicon.english_words import word_set
from ..mentions.speakers import SpokenStretch
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .parameters import SieveParameters
from .passage import SievePassage, Wording

_STOP_TAGS = frozenset({"DT", "POS", ",", ".", ":", "``", "''", "HYPH", "-LRB-", "-RRB-"})
_MODIFIER_TAGS = ("NN", "JJ", "CD", "VB")
_INDEFINITE = word_set("a an another some any no every each many few several other one")
_DIRECTIONS = word_set("east west north south eastern western northern southern upper lower")
_SPEECH_VERBS = word_set(
    "said says say asked asks replied answered cried told tells added adds explained whispered shouted exclaimed "
    "continued remarked returned observed wrote thought"
)
_REACH = 8  # tokens between a quotation and its verb of speech
_CONVERSATION = 300  # characters of narration after which a new conversation begins


def english_passage(
    parse: Parse,
    parameters: SieveParameters,
    speakers: Sequence[Segment] = (),
    mentions: list[ParsedMention] | None = None,
) -> SievePassage:
    mentions = find_english_mentions(parse) if mentions is None else mentions
    surnames = {m.head_word for m in mentions if m.kind == "name" and m.animacy == "animate" and m.first < m.head}
    for mention in mentions:
        if mention.kind == "name" and mention.first == mention.head and mention.head_word in surnames:
            mention.gender = "unknown"  # the counts for a bare surname say only that most in the news are men
    turns = _utterances(parse, mentions, speakers)
    utterances: list[SpokenStretch | None] = [None] * len(mentions)
    starts = [mention.start for mention in mentions]
    for turn in turns:
        for i in range(bisect_left(starts, turn.start), bisect_left(starts, turn.end)):
            utterances[i], mentions[i].speaker = turn, turn.speaker
    clauses = list(accumulate(tag in (",", ".", ":") for tag in parse.tags))
    wordings = [_wording(parse, mention, clauses[mention.first]) for mention in mentions]
    likelihoods = [
        parameters.head_likelihood(wording.head, m.kind) for wording, m in zip(wordings, mentions, strict=True)
    ]
    return SievePassage(parameters, parse, mentions, wordings, likelihoods, utterances, turns)


def _wording(parse: Parse, mention: ParsedMention, clause: int) -> Wording:
    tokens = [(parse.words[i].lower(), parse.tags[i]) for i in range(mention.first, mention.last + 1)]
    if len(tokens) > 1 and tokens[-1][1] == "POS":
        tokens.pop()
    before, words = tokens[: mention.head - mention.first], [word for word, tag in tokens if tag not in _STOP_TAGS]
    is_bare_plural = parse.tags[mention.head] == "NNS" and tokens[0][1] not in ("DT", "PRP$")
    return Wording(
        " ".join(word for word, _ in tokens),
        mention.head_word,
        " ".join(words),
        words=frozenset(words if mention.kind != "pronoun" else ()),
        modifiers=frozenset(word for word, tag in tokens if tag.startswith(_MODIFIER_TAGS)),
        proper_modifiers=frozenset(word for word, tag in before if tag.startswith("NNP")),
        numbers=frozenset(word for word, tag in tokens if tag == "CD"),
        directions=_DIRECTIONS.intersection(words),
        indefinite=tokens[0][0] in _INDEFINITE or is_bare_plural,
        reflexive=mention.kind == "pronoun" and mention.head_word.endswith(("self", "selves")),
        subject=parse.deps[mention.head] in ("nsubj", "nsubjpass"),
        clause=clause,
    )


def _utterances(parse: Parse, mentions: Sequence[ParsedMention], speakers: Sequence[Segment]) -> list[SpokenStretch]:
    """The given turns, then quotations, each spoken by the subject of a verb of speech beside it."""
    turns: list[SpokenStretch] = []
    for start, end, name in sorted(speakers):
        turn = turns[-1].turn + (turns[-1].speaker != name) if turns else 0
        turns.append(SpokenStretch(start, end, "given", name, turn=turn))
    numbers = quotation_numbers(parse)
    sayers = {
        parse.heads[m.head]: i
        for i, m in enumerate(mentions)
        if parse.deps[m.head] == "nsubj" and parse.words[parse.heads[m.head]] in _SPEECH_VERBS and not numbers[m.head]
    }
    previous = None
    for number, group in groupby(range(len(parse)), numbers.__getitem__):
        if not number:
            continue
        tokens = list(group)
        first, last = tokens[0], tokens[-1]
        beside = (token for step in range(1, _REACH) for token in (last + step, first - step))
        sentences = (parse.sentence_ids[first], parse.sentence_ids[last])
        sayer = next((sayers[t] for t in beside if t in sayers and parse.sentence_ids[t] in sentences), -1)
        start, turn = parse.starts[first], turns[-1].turn if turns else 0
        if previous and sayer >= 0 and sayer == previous.speaker_mention:
            name = previous.speaker
        else:
            turn += 1 if previous and start - previous.end < _CONVERSATION else 2
            name = mentions[sayer].text if sayer >= 0 and mentions[sayer].kind == "name" else f"#{turn}"
        previous = SpokenStretch(start, parse.end(last), "after" if sayer >= 0 else "guessed", name, sayer, turn)
        turns.append(previous)
    return turns
