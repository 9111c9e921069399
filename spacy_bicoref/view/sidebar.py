"""The cast beside the text, and who gets a colour."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from ..documents.cast import Character, find_characters
from ..documents.story import Story
from .marks import tag

COLOURS = 10  # as in page.css; more could not be told apart
_OTHERS = 30
_SWITCHES = {"labels": "Referents", "omissions": "Omissions", "speakers": "Speakers"}


class Listing(NamedTuple):
    characters: list[Character]
    others: list[Character]  # the most mentioned of the groups, things and unnamed people


def listed_entities(story: Story) -> Listing:
    resolution = story.resolution
    characters = [character for character in find_characters(story) if character.number is not None]
    omissions, quotations = (Counter(r.entity for r in part) for part in (resolution.omissions, resolution.quotations))
    rest = set(range(len(resolution.entities))) - {character.number for character in characters}
    others = [Character(story.names[i], (), resolution.entities[i], i, omissions[i], quotations[i]) for i in rest]
    return Listing(characters, sorted(others, key=_prominence)[:_OTHERS])


def _prominence(character: Character) -> tuple[int, tuple[int, int]]:
    return -len(character.entity.mentions) - character.omissions, character.entity.mentions[0]


def colours_of(listed: Listing) -> dict[int | None, int]:
    """By entity. The first colours are the furthest apart, and an unnamed narrator may earn one too."""
    main = sorted([*listed.characters, *listed.others], key=_prominence)[:COLOURS]
    return {character.number: colour for colour, character in enumerate(main)}


def sidebar(listed: Listing) -> str:
    """Radio buttons are one stop for Tab, however long the cast. The form keeps them apart from another text's."""
    colours = colours_of(listed)

    def group(heading: str, characters: Sequence[Character]) -> str:
        entries = "".join(_entry(character, colours.get(character.number)) for character in characters)
        return f"<h3>{heading}</h3>{entries}" if entries else ""

    switches = "".join(
        f'<label><input type="checkbox" name="{name}" checked>{label}</label>' for name, label in _SWITCHES.items()
    )
    return (
        '<form class="bicoref-side" autocomplete="off"><div class="bicoref-cast" role="radiogroup" aria-label="Cast">'
        f"{group('Cast', listed.characters)}{group('Also mentioned', listed.others)}</div>"
        '<div class="bicoref-steps"><button type="button" data-step="-1" aria-label="Previous" title="Previous (p)">‹'
        '</button><output></output><button type="button" data-step="1" aria-label="Next" title="Next (n)">›</button>'
        '<button type="button" data-step="0" aria-label="Clear" title="Clear (Esc)">×</button></div>'
        f'<div class="bicoref-switches">{switches}</div></form>'
    )


def _entry(character: Character, colour: int | None) -> str:
    counts = {"mention": len(character.entity.mentions), "omission": character.omissions, "line": character.quotations}
    figures = " · ".join(f"{count:,}&nbsp;{noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
    aliases = f' <span class="bicoref-aliases">{escape("、".join(character.aliases))}</span>' * bool(character.aliases)
    return (
        tag("label", {"data-colour": colour})
        + tag("input", {"type": "radio", "name": "entity", "value": character.number})
        + f'<span lang="zh"><span class="bicoref-name">{escape(character.name)}</span>{aliases}</span>'
        + f"<small data-count={counts['mention']}>{figures}</small></label>\n"
    )
