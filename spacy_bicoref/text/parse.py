"""A parsed text in either language, as plain lists that are quick to walk."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from spacy.tokens import Doc

from ..records.offsets import Offsets


@dataclass
class Parse:
    """One entry per token in each list but `sentences`. White space is never a token."""

    text: str
    words: list[str]
    starts: list[int]
    tags: list[str]  # Penn Treebank tags, Chinese or English
    deps: list[str]
    heads: list[int]  # a root is its own head
    entity_types: list[str]  # "" outside a named entity
    entity_starts: list[bool]
    sentence_ids: list[int]
    sentences: list[Offsets]  # in characters

    def __len__(self) -> int:
        return len(self.words)

    def end(self, token: int) -> int:
        return self.starts[token] + len(self.words[token])

    def open_cycles(self, tokens: Iterable[int]) -> None:
        """Each of the tokens that is above its own head becomes a root."""
        for own in tokens:
            token, seen = self.heads[own], {own}
            while token not in seen:
                seen.add(token)
                token = self.heads[token]
            if token == own:
                self.heads[own], self.deps[own] = own, "ROOT"

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.words]
        for token, head in enumerate(self.heads):
            if head != token:
                children[head].append(token)
        return children

    @classmethod
    def from_doc(cls, doc: Doc) -> "Parse":
        """The Doc's own tokens, sentences and tree."""
        tokens = [token for token in doc if not token.is_space]
        position = {token.i: i for i, token in enumerate(tokens)}
        sentences: list[Offsets] = []
        sentence_ids: list[int] = []
        previous = -1
        for token in tokens:
            opens = not sentences or any(doc[i].is_sent_start for i in range(previous + 1, token.i + 1))
            sentences.append((token.idx if opens else sentences.pop()[0], token.idx + len(token)))
            sentence_ids.append(len(sentences) - 1)
            previous = token.i
        return cls(
            text=doc.text,
            words=[token.text for token in tokens],
            starts=[token.idx for token in tokens],
            tags=[token.tag_ for token in tokens],
            deps=[token.dep_ for token in tokens],
            heads=[position.get(token.head.i, i) for i, token in enumerate(tokens)],
            entity_types=[token.ent_type_ for token in tokens],
            entity_starts=[token.ent_iob_ == "B" for token in tokens],
            sentence_ids=sentence_ids,
            sentences=sentences,
        )
