"""Dependency stand-ins for the constituent features of Björkelund and Farkas, in either language."""

from ...text.parse import Parse
from ...text.parsed_mention import ParsedMention

_LONGEST_PATH = 6


def anchor(parse: Parse, mention: ParsedMention) -> int:
    """The token by which the mention hangs in the tree."""
    token = mention.head
    for _ in range(_LONGEST_PATH):
        if not mention.first <= parse.heads[token] <= mention.last:
            break
        token = parse.heads[token]
    return token


def ancestors(parse: Parse, token: int) -> list[int]:
    """The token and those above it, nearest first."""
    chain = [token]
    while len(chain) < _LONGEST_PATH and parse.heads[chain[-1]] != chain[-1]:
        chain.append(parse.heads[chain[-1]])
    return chain


def expansion(parse: Parse, token: int) -> str:
    """The labels of a token's nearest children, in the place of a constituent's child labels."""
    children = [child for child in parse.children[token][:12] if parse.deps[child] != "punct"]
    before = [parse.deps[child] for child in children if child < token]
    after = [parse.deps[child] for child in children if child > token]
    return " ".join([*before[-3:], "*", *after[:2]])


def path(labels: list[str], up: list[int], down: list[int]) -> str:
    """The labels from one token up to the nearest common ancestor and down to another, given their `ancestors`."""
    for height, token in enumerate(up):
        if token in down:
            descent = down[: down.index(token)]
            return f"{' '.join([labels[t] for t in up[:height]])}^{' '.join([labels[t] for t in reversed(descent)])}"
    return f"{labels[up[0]]}~{labels[down[0]]}"
