"""From a Chinese discourse to a passage, and from its chains to pronoun links."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..mentions.attributes import completed
from ..mentions.chinese import Discourse, build_discourse
from ..mentions.link import MentionLink
from ..mentions.pruning import Finding
from ..records.hints import Cast
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .chains import run_rules
from .parameters import SieveParameters
from .passage import SievePassage, Wording
from .rules import RULES

_MEASURE = "[个位名只家条本座所些种项件张台辆群部款场次支艘份]"
_DEMONSTRATIVE = re.compile(
    f"(?:[这那该此](?![里儿样么边前外])一?{_MEASURE}?|本(?=[报片剧书文省市区县院校案]$|公司))(?=.)"
)
_INDEFINITE = re.compile(f"另?[一某]{_MEASURE}|其他|任何|许多|很多|每")
_NUMBER = re.compile(r"\d+|(?<=第)[一二三四五六七八九十]+|[二两三四五六七八九十百千]+")
_CLAUSE_END = re.compile("[，。！？；：\n]")
_STOP = frozenset("的之《》“”·他她它其我你们")
_DIRECTIONS = frozenset("东南西北前副")


def chinese_passage(
    discourse: Discourse,
    parameters: SieveParameters,
    links: Sequence[MentionLink] | None = None,
    newswire: bool = False,
) -> SievePassage:
    parse = discourse.parse
    mentions = [
        _with_likely_sex(completed(mention, parameters.word_lists), finding)
        for mention, finding in zip(discourse.mentions, discourse.findings, strict=True)
    ]
    clause_ends = [match.end() for match in _CLAUSE_END.finditer(parse.text)]
    return SievePassage(
        parameters,
        parse,
        mentions,
        [_wording(parse, mention, bisect_left(clause_ends, mention.start + 1)) for mention in mentions],
        [finding.likelihood for finding in discourse.findings],
        [discourse.utterances[number] if number >= 0 else None for number in discourse.utterance_ids],
        discourse.utterances,
        discourse.known,
        links,
        newswire,
    )


def _with_likely_sex(mention: ParsedMention, finding: Finding) -> ParsedMention:
    """Rules cannot weigh a probability as the ranker does, so the detector's opinion of a name is made a verdict."""
    if mention.kind != "name" or mention.animacy != "animate" or mention.gender != "unknown":
        return mention
    if abs(finding.female - 0.5) < 0.35:
        return mention
    return replace(mention, gender="female" if finding.female > 0.5 else "male")


def _wording(parse: Parse, mention: ParsedMention, clause: int) -> Wording:
    text, head = mention.text.replace("\n", ""), mention.head_word
    opens = not mention.start or parse.text[mention.start - 1] in "，。！？；：\n“”"
    is_owner = parse.text[mention.end : mention.end + 1] == "的"
    subject = not is_owner and (opens or parse.deps[mention.head] in ("nsubj", "nsubjpass"))
    if mention.kind == "pronoun":
        return Wording(text, head, text, reflexive=text == "自己", subject=subject, clause=clause)
    determiner = _DEMONSTRATIVE.match(text)
    core = text[determiner.end() if determiner else 0 :].strip("《》") or text
    before = core.removesuffix(head)
    proper = [parse.words[i] for i in range(mention.first, mention.head) if parse.tags[i] == "NR"]
    return Wording(
        text,
        head,
        core,
        words=frozenset(core) - _STOP,
        modifiers=frozenset(before) - _STOP,
        proper_modifiers=frozenset("".join(proper)),
        numbers=frozenset(_NUMBER.findall(before)),
        directions=_DIRECTIONS.intersection(before[-2:]),
        indefinite=bool(_INDEFINITE.match(text)),
        demonstrative=bool(determiner),
        subject=subject,
        clause=clause,
    )


def without_entities(parse: Parse) -> Parse:
    """For the closed setting."""
    return replace(parse, entity_types=[""] * len(parse), entity_starts=[False] * len(parse))


def inner_names(discourse: Discourse) -> list[Finding]:
    """The names that end longer phrases, as 江泽民 ends 国家主席江泽民. Newswire labels both."""
    parse, found = discourse.parse, []
    for mention, finding in zip(discourse.mentions, discourse.findings, strict=True):
        is_name = parse.tags[mention.head] == "NR" and mention.kind == "name"
        if is_name and mention.head > mention.first and parse.tags[mention.head - 1] in ("NN", "DEG", "DEC"):
            found.append(finding._replace(start=parse.starts[mention.head], kind="phrase"))
    return found


def with_findings(discourse: Discourse, more: Iterable[Finding], speakers: Sequence[Segment]) -> Discourse:
    present = {(finding.start, finding.end) for finding in discourse.findings}
    added = {(f.start, f.end): f for f in more if (f.start, f.end) not in present}
    if not added:
        return discourse
    known = list(dict.fromkeys(discourse.known.values()))
    return build_discourse(discourse.parse, [*discourse.findings, *added.values()], speakers, Cast(known))


def sieve_links(discourse: Discourse, parameters: SieveParameters, *, closed: bool = False) -> list[MentionLink]:
    """Baseline 2: each pronoun's closest earlier mention in its chain, and the closest that is no pronoun.

    Rules give no probability, so every score is 1.
    """
    chains = run_rules(RULES["zh"], chinese_passage(discourse, parameters), parameters.tuning(closed=closed))
    mentions, links = discourse.mentions, []
    for cluster in chains.clusters():
        referents = tuple(i for i in cluster if mentions[i].kind != "pronoun")[:1]
        for place, i in enumerate(cluster):
            if mentions[i].kind != "pronoun":
                referents = (i,)
            elif place:
                links.append(MentionLink(i, cluster[place - 1], referents, 1.0))
    return sorted(links)
