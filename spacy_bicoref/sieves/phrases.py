"""The candidates of the sieves for names and noun phrases, found by index."""

import re
from collections.abc import Iterator
from itertools import combinations

from ..lexicon import persons
from ..lexicon.dictionary import bundled_dictionary
from .passage import Proposals, SievePassage, by_keys, by_same, by_short_form

_LONGEST_ENDING = 12  # characters
_NEIGHBOURS = 8  # mentions
_TITLES = "先生 女士 小姐 太太 夫人 阿姨 叔叔 爷爷 奶奶 大爷 大妈 大姐 大哥 姐 哥 叔 婶 姨 伯 老 公子 姑娘 兄 总 某 氏"
_TITLE = re.compile(f"(?:{'|'.join([*_TITLES.split(), *sorted(r for r in persons.ROLES if len(r) > 1)])})$")
_KIND = re.compile("(?:(?:股份)?有限公司|公司|集团|[省市县])$")
_ALSO_CALLED = re.compile("[，(（]?(?:以下)?(?:[又也亦简俗全通下]称[为作]?|[又原本别]名[为叫]?|即)?[：“]*")
_COPULAS = frozenset({"是", "为", "is", "was", "are", "were"})


def known_entity(passage: SievePassage) -> Proposals:
    return by_same(sorted(passage.known), passage.known.__getitem__)


def embedded_head(passage: SievePassage) -> Proposals:
    """One mention inside another with the very same head token, which only newswire is labelled to link."""
    return by_same(passage.phrases, lambda i: passage.mentions[i].head) if passage.newswire else []


def same_string(passage: SievePassage) -> Proposals:
    return by_same(passage.phrases, lambda i: passage.wordings[i].string)


def same_head(passage: SievePassage) -> Proposals:
    return by_same(passage.phrases, lambda i: passage.wordings[i].head)


def same_proper_head(passage: SievePassage) -> Proposals:
    names = [i for i in passage.phrases if passage.parse.tags[passage.mentions[i].head] in ("NR", "NNP", "NNPS")]
    return by_same(names, lambda i: passage.wordings[i].head)


def _close_pairs(passage: SievePassage) -> Iterator[tuple[int, int, str]]:
    """A phrase, a mention soon after it, and the text between them."""
    mentions = passage.mentions
    for a in passage.phrases:
        for b in range(a + 1, min(a + _NEIGHBOURS, len(mentions))):
            if 0 <= mentions[b].start - mentions[a].end <= 8:
                yield a, b, passage.parse.text[mentions[a].end : mentions[b].start].strip()


def apposition(passage: SievePassage) -> Proposals:
    parse, mentions = passage.parse, passage.mentions
    return [
        (b, [a])
        for a, b, between in _close_pairs(passage)
        if (parse.deps[mentions[b].head] == "appos" and parse.heads[mentions[b].head] == mentions[a].head)
        or (len(between) > 1 and _ALSO_CALLED.fullmatch(between))
    ]


def predicate_nominative(passage: SievePassage) -> Proposals:
    return [
        (b, [a])
        for a, b, between in _close_pairs(passage)
        if between in _COPULAS and passage.wordings[a].subject and not passage.nested[b]
    ]


def acronym(passage: SievePassage) -> Proposals:
    """IBM for International Business Machines, and 北大 for 北京大学."""

    def forms(i: int) -> list[str]:
        mention, core = passage.mentions[i], passage.wordings[i].core
        if mention.kind != "name" or mention.animacy == "animate":
            return []
        if passage.parameters.language == "en":
            initials = "".join(word[0] for word in mention.text.removeprefix("The ").split() if word[0].isupper())
            return [initials.lower(), ".".join(initials.lower()) + "."] if len(initials) > 1 else []
        picks = (pick for size in (1, 2, 3) for pick in combinations(core[1:], size)) if 4 <= len(core) <= 9 else ()
        return [form for pick in picks if (form := core[0] + "".join(pick)) not in core]

    return by_short_form(passage, forms)


def foreign_name(passage: SievePassage) -> Proposals:
    """萨达姆 for 萨达姆·侯赛因, also where a title comes first."""

    def forms(i: int) -> list[str]:
        first, *others = passage.wordings[i].core.rpartition("的")[2].split("·")
        return [*others, *(first[at:] for at in range(len(first) - 1))] if others else []

    return by_short_form(passage, forms)


def surname_and_title(passage: SievePassage) -> Proposals:
    """陈总统 for 陈水扁总统 or 陈水扁, and 老陈 likewise."""

    def surname(i: int, short: bool) -> list[str]:
        mention = passage.mentions[i]
        if mention.animacy == "inanimate":
            return []
        core = passage.wordings[i].core
        bare = core[1:] if len(core) == 2 and core[0] in "老小" else _TITLE.sub("", core)
        if short or len(bare) < 2:
            return [bare] if short and bare in persons.SURNAMES else []
        name = bare if len(bare) <= 3 else mention.head_word if mention.kind == "name" else ""
        return [name[0]] if len(name) in (2, 3) and name[0] in persons.SURNAMES and mention.animacy == "animate" else []

    keys = {i: (surname(i, True), surname(i, False)) for i in passage.phrases}
    return by_keys(
        passage.phrases,
        lambda i: [(name, short) for short, names in zip((True, False), keys[i], strict=True) for name in names],
        lambda i: [(name, short) for name in keys[i][0] for short in (True, False)] + [(n, True) for n in keys[i][1]],
    )


def country_name(passage: SievePassage) -> Proposals:
    """多国 for 多米尼加, and 美方 for 美国."""
    dictionary = bundled_dictionary()

    def forms(i: int) -> list[str]:
        core = passage.wordings[i].core
        is_place = passage.mentions[i].entity_type == "GPE" or dictionary.name_type(core) == "GPE"
        if not is_place or core[0] == "国" or "国" in core[:-1]:
            return []
        return [
            form
            for form in (core[0] + "国", core[0] + "方", core[0])
            if dictionary.name_type(form) != "GPE" or not form[1:]
        ]

    return by_short_form(passage, forms)


def same_ending(passage: SievePassage) -> Proposals:
    """One phrase ends the other, wherever the segmenter cut them: 联邦调查局 and 美国联邦调查局."""

    def forms(i: int) -> list[str]:
        core = passage.wordings[i].core
        return [core[at:] for at in range(max(1, len(core) - _LONGEST_ENDING), len(core) - 1)]

    return by_short_form(passage, forms)


def same_beginning(passage: SievePassage) -> Proposals:
    """A name without the word for its kind or its title: 苹果 and 苹果公司."""

    def forms(i: int) -> list[str]:
        core = passage.wordings[i].core
        return [form for form in (_KIND.sub("", core), _TITLE.sub("", core)) if len(form) > 1]

    return by_short_form(passage, forms)


def demonstrative_head(passage: SievePassage) -> Proposals:
    """该区 and an earlier phrase that ends in 区."""
    wordings = passage.wordings
    return by_keys(
        passage.phrases,
        lambda i: [wordings[i].core[-1:], wordings[i].core[-2:]],
        lambda i: [wordings[i].core] * wordings[i].demonstrative,
    )


def demonstrative_name(passage: SievePassage) -> Proposals:
    """该片 or 这位老将, and a name that was lately a subject."""
    mentions, wordings = passage.mentions, passage.wordings

    def is_topic(i: int) -> bool:
        is_name = mentions[i].kind == "name" or mentions[i].start == 0
        return is_name and wordings[i].subject and not passage.nested[i]

    def points_back(i: int) -> bool:
        return wordings[i].demonstrative and mentions[i].text.startswith(("该", "本", "这位")) and wordings[i].subject

    return by_keys(passage.phrases, lambda i: [0] * is_topic(i), lambda i: [0] * points_back(i))


def lexical_pair(passage: SievePassage) -> Proposals:
    wordings, partners = passage.wordings, passage.parameters.partners
    # Whom "I" and "you" stand for goes by the speaker, however often the words corefer elsewhere.
    unspoken = [i for i, mention in enumerate(passage.mentions) if not (mention.speaker and mention.person in (1, 2))]
    mentions = unspoken if passage.links is None else passage.phrases
    return by_keys(mentions, lambda i: (wordings[i].string,), lambda i: partners.get(wordings[i].string, ()))
