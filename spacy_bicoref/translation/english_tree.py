"""Turn a Chinese dependency tree into an English one: labels, heads, word order and function words."""

from ..lexicon import function_words as grammar
from ..text.parse import Parse
from .glosses import Gloss, as_predicate, in_past, in_plural, phrase
from .labels import ENGLISH_LABELS

NOMINAL = frozenset({"NN", "NR", "PN", "NT"})
_VERBAL = frozenset({"VV", "VA", "VC", "VE"})
_PARTICLES = frozenset({"AS", "SP", "DEC", "DEG", "DEV", "DER", "MSP", "BA", "LC", "P", "M", "LB", "SB", "VC"})
_SILENT = frozenset({"AS", "SP", "DEC", "DEG", "DEV", "DER", "MSP", "BA"})
_PAUSES = frozenset("，,；;：:。！？!?")
_ARGUMENTS = frozenset({"nsubj", "nsubjpass", "dobj", "pobj", "attr", "poss", "conj", "prep"})
_CLOSING = frozenset({"punct", "conj", "ccomp", "parataxis", "dep", "case"})
_GENERIC_PREPOSITIONS = frozenset({"在", "于", "当"})
_PROMOTIONS = 3  # a preposition, a copula and a conjunct can each be put above a word
_THE, _A, _GENITIVE = phrase("the", "DT"), phrase("a", "DT"), phrase("'s", "POS")


class EnglishTree:
    """Nodes are the Chinese tokens, then the inserted articles. A node whose gloss is None is left out."""

    def __init__(self, parse: Parse, tags: list[str], glosses: list[Gloss | None], animate: set[int]) -> None:
        self.glosses = glosses
        self.heads = list(parse.heads)
        self.deps = [ENGLISH_LABELS.get(label, "dep") for label in parse.deps]
        self._parse, self._tags, self._animate = parse, tags, animate
        self._prepositions: dict[int, int] = {}  # each of these maps a head to the particle that marks it
        self._linkers: dict[int, int] = {}
        self._copulas: dict[int, int] = {}
        self._fronted_objects: dict[int, int] = {}
        self._passives: dict[int, int] = {}
        self._clauses: list[int] = []
        self._layouts: dict[int, list[int]] = {}  # a head's children in English order, and ~head for itself
        self._read_particles()
        for head, children in enumerate(parse.children):
            if not children:
                continue
            if tags[head] in _VERBAL or head in self._copulas:
                self._lay_out_clause(head, children)
            else:
                self._lay_out_phrase(head, children)
        self._add_articles()
        coordinations = {head for head, dep in zip(parse.heads, parse.deps, strict=True) if dep == "conj"}
        for head in sorted(coordinations.union(self._prepositions, self._copulas)):
            self._move_heads(head, parse.children[head])

    def order(self) -> list[int]:
        """The nodes that are spoken, in English order."""
        layouts, glosses, order = self._layouts, self.glosses, []
        stack = [token for token, head in enumerate(self._parse.heads) if token == head][::-1]
        while stack:
            node = stack.pop()
            if node < 0:
                order.append(~node)
            elif node in layouts:
                stack += layouts[node][::-1]
            elif glosses[node]:
                order.append(node)
        return order

    def _read_particles(self) -> None:
        parse, glosses, clause = self._parse, self.glosses, 0
        for token, (word, tag, head) in enumerate(zip(parse.words, self._tags, parse.heads, strict=True)):
            clause += word in _PAUSES
            self._clauses.append(clause)
            if tag not in _PARTICLES or head == token or parse.children[token]:
                continue
            if tag in _SILENT or (tag == "M" and parse.deps[token] == "mark:clf" and word not in grammar.UNITS):
                glosses[token] = None
            if tag == "AS" and word != "着" and (verb := glosses[head]):
                glosses[head] = in_past(verb)
            elif tag in ("DEC", "DEG") and head < token:
                self._linkers[head] = token
            elif (tag == "P" and token < head) or (tag == "LC" and head < token):
                earlier = self._prepositions.get(head)
                if earlier is None or parse.words[earlier] in _GENERIC_PREPOSITIONS:
                    self._prepositions[head] = token
                if earlier is not None:  # 在…里 is one preposition
                    glosses[earlier if self._prepositions[head] == token else token] = None
            elif token < head and tag == "VC" and parse.deps[token] == "cop":
                self._copulas[head] = token
            elif token < head and tag in ("BA", "LB", "SB"):
                (self._fronted_objects if tag == "BA" else self._passives)[head] = token

    def _lay_out_clause(self, head: int, children: list[int]) -> None:
        tags, deps, clauses, glosses = self._tags, self.deps, self._clauses, self.glosses
        before: list[int] = []
        objects: list[int] = []
        adjuncts: list[int] = []
        subject = -1
        fronted, passive = self._fronted_objects.get(head, head), self._passives.get(head, head)
        for child in children:
            nominal = tags[child] in NOMINAL
            if child > head:
                if nominal and deps[child] == "dep":
                    deps[child] = "dobj"
            elif child in self._prepositions or (deps[child] == "prep" and child != passive):
                (adjuncts if clauses[child] == clauses[head] and deps[child] != "advcl" else before).append(child)
            elif nominal and child > fronted and not objects:
                deps[child] = "dobj"
                objects.append(child)
            elif nominal and child > passive and tags[passive] == "LB" and passive != head:
                deps[child] = "agent"
                self._prepositions[child], self.heads[passive] = passive, child
                self._layouts[child] = [passive, *self._layouts.get(child, [~child])]
                before.remove(passive)
                adjuncts.insert(0, child)
                passive = head
            else:
                if nominal and subject < 0 and deps[child] == "dep" and tags[child] != "NT":
                    deps[child] = "nsubj"
                if deps[child] == "nsubj":
                    subject = child
                before.append(child)
        if (gloss := glosses[head]) and head in self._passives:
            glosses[head] = in_past(gloss, "VBN")
            if subject >= 0:
                deps[subject] = "nsubjpass"
        elif gloss and tags[head] == "VA" and subject >= 0 and head not in self._copulas:
            glosses[head] = as_predicate(gloss)
        if head in self._copulas and tags[head] in NOMINAL:
            copula = self._copulas[head]
            inner = [child for child in before if child > copula]
            before = [child for child in before if child <= copula] + self._modifiers(head, inner, objects)
        self._lay_out(head, children, before, adjuncts, objects)

    def _lay_out_phrase(self, head: int, children: list[int]) -> None:
        moved: list[int] = []
        before = [child for child in children if child < head]
        self._lay_out(head, children, self._modifiers(head, before, moved), moved, [])

    def _modifiers(self, head: int, modifiers: list[int], moved: list[int]) -> list[int]:
        """Label what precedes a noun. Return what stays there, and add to `moved` what English puts after it."""
        if self._tags[head] not in NOMINAL:
            return modifiers
        tags, deps, glosses, staying = self._tags, self.deps, self.glosses, []
        for child in modifiers:
            tag, linker, follows = tags[child], self._linkers.get(child), False
            if child in self._prepositions:
                deps[child], follows = "prep", True
            elif tag in _VERBAL and linker is not None:
                follows = tag != "VA" or any(deps[c] == "nsubj" for c in self._parse.children[child])
                deps[child] = "relcl" if follows else "amod"
                if follows:
                    glosses[linker], deps[linker] = phrase("that", "WDT"), "mark"
                    self._put_first(child, linker)
            elif tag == "PN" and deps[child] not in ("conj", "nsubj") and tags[head] != "PN":
                deps[child] = "det" if self._parse.words[child][0] in "这那此" and linker is None else "poss"
            elif tag in NOMINAL and linker is not None and deps[child] != "conj":
                if tag == "NR" or child in self._animate:
                    glosses[linker], deps[linker], deps[child] = _GENITIVE, "case", "poss"
                else:
                    glosses[linker], deps[child], follows = phrase("of", "IN"), "prep", True
                    self._prepositions[child] = linker
                    self._put_first(child, linker)
            elif tag in ("CD", "DT") or self._parse.words[child] in grammar.PLURAL_MARKERS:
                self._count(head, child)
            elif tag == "M" and glosses[child] and self._parse.words[child] not in grammar.UNITS:
                glosses[child], deps[child] = _A, "det"  # 是个例外 leaves out the 一
            elif deps[child] == "relcl":
                deps[child] = "amod"
            if follows and self._clauses[child] == self._clauses[head]:
                moved.append(child)
            else:
                staying.append(child)
        moved.reverse()  # the nearest modifier stays the nearest
        return staying

    def _count(self, noun: int, quantifier: int) -> None:
        words, glosses = self._parse.words, self.glosses
        word, dependents = words[quantifier], self._parse.children[quantifier]
        if any(words[token] in grammar.UNITS for token in dependents):
            return
        is_number = self._tags[quantifier] == "CD"
        is_one = word in grammar.NOT_PLURAL_NUMERALS or (
            len(word) == 2 and word[0] == "一" and word[1] not in "百千万亿"
        )
        marked = any(words[token] in grammar.PLURAL_MARKERS or words[token] in "两三几" for token in dependents)
        if marked or word in grammar.PLURAL_MARKERS or (is_number and not is_one):
            if gloss := glosses[noun]:
                glosses[noun] = in_plural(gloss)
            if marked and word in ("这", "那", "一"):
                glosses[quantifier] = phrase({"这": "these", "那": "those", "一": "some"}[word], "DT")
        elif is_number and word[0] == "一":
            glosses[quantifier], self.deps[quantifier] = _A, "det"

    def _lay_out(self, head: int, children: list[int], before: list[int], moved: list[int], near: list[int]) -> None:
        """`near` goes straight after the head, and `moved` after its objects."""
        after = [child for child in children if child > head]
        if moved:
            cut = next((i for i, child in enumerate(after) if self.deps[child] in _CLOSING), len(after))
            after[cut:cut] = moved
        self._layouts[head] = [*before, ~head, *near, *after]
        if (preposition := self._prepositions.get(head)) is not None and preposition > head:
            self._put_first(head, preposition)

    def _put_first(self, head: int, particle: int) -> None:
        """Heads are laid out from left to right, so the layout of a modifier is ready before its noun's."""
        layout = self._layouts[head]
        layout.remove(particle)
        layout.insert(0, particle)

    def _add_articles(self) -> None:
        deps, glosses, layouts = self.deps, self.glosses, self._layouts
        for noun, tag in enumerate(self._tags):
            if tag != "NN" or (deps[noun] not in _ARGUMENTS and noun not in self._copulas):
                continue
            if not (gloss := glosses[noun]) or gloss.tags[0] in ("DT", "NNP", "CD"):
                continue
            layout, place = layouts.get(noun) or [~noun], 0
            for i, child in enumerate(layout):
                if child < 0:
                    layouts[noun] = [*layout[:place], len(glosses), *layout[place:]]
                    glosses.append(_THE)
                    deps.append("det")
                    self.heads.append(noun)
                    break
                if deps[child] in ("det", "poss", "nummod") or ((inner := glosses[child]) and inner.tags[0] == "DT"):
                    break
                if deps[child] not in ("compound", "amod"):
                    place = i + 1

    def _move_heads(self, head: int, children: list[int]) -> None:
        """In English the preposition, the copula and the first conjunct are heads."""
        deps, heads, tags = self.deps, self.heads, self._tags
        if (preposition := self._prepositions.get(head)) is not None:
            if tags[head] in _VERBAL:
                deps[preposition] = "mark"
                deps[head] = "advcl" if deps[head] == "prep" else deps[head]
            else:
                deps[head] = deps[head] if deps[head] in ("agent", "ROOT") else "prep"
                self._promote(head, preposition, "pobj")
        if (copula := self._copulas.get(head)) is not None:
            self._promote(head, copula, "attr" if tags[head] in NOMINAL else "acomp")
            for child in children:
                if child != preposition and (child < copula or (child > head and deps[child] in _CLOSING)):
                    self._reattach(child, head, copula)
        if tags[head] in NOMINAL:
            conjuncts = [c for c in children if c < head and deps[c] == "conj" and heads[c] == head]
            if conjuncts and tags[conjuncts[0]] in NOMINAL:
                self._promote(head, conjuncts[0], "conj")
                for child in children:
                    if conjuncts[0] < child < head and heads[child] == head and deps[child] in ("cc", "conj"):
                        heads[child] = conjuncts[0]

    def _reattach(self, child: int, head: int, new_head: int) -> None:
        """Move the phrase of `child`, whose top may by now be its preposition or its first conjunct."""
        for _ in range(_PROMOTIONS + 1):
            if child == new_head:
                return
            if self.heads[child] == head:
                self.heads[child] = new_head
                return
            child = self.heads[child]

    def _promote(self, head: int, child: int, label: str) -> None:
        self.heads[child] = child if self.heads[head] == head else self.heads[head]
        self.deps[child] = self.deps[head]
        self.heads[head], self.deps[head] = child, label
