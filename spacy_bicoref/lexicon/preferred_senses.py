"""Senses of frequent words that CC-CEDICT's order and the everyday parallel text get wrong for written Chinese."""


def pairs(table: str) -> dict[str, str]:
    """Read "word=gloss" items, where "_" stands for a space."""
    return {word: gloss.replace("_", " ") for word, _, gloss in (item.partition("=") for item in table.split())}


PREFERRED_SENSES = {
    "noun": pairs("人=person 先生=gentleman 女士=lady 太太=wife 小姐=young_lady 夫人=wife 家=home"),
    "verb": pairs("说=say 表示=say 称=say 道=say 让=let 使=make 令=make 给=give 看=see 要=want 有=have"),
    "other": pairs("就=then 都=all 还=still 也=also 才=only 又=again 却=yet 将=will 而=but 并=and"),
}
