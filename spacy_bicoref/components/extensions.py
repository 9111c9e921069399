"""The attributes under `._`."""

from functools import partial

from spacy.tokens import Doc, Span, Token

from .annotations import LEVELS, get_alignments, get_mention
from .chains import get_chains, get_merges
from .entities import get_entities, get_omissions, get_quotations
from .inputs import get_speakers, get_translation, set_speakers, set_translation
from .links import get_links
from .mismatches import get_mismatches
from .rewritten import get_corrected_text, get_resolved_text, get_standalone_edits, get_standalone_text

_VIEWS = {
    "coref_entities": get_entities,
    "omitted_subjects": get_omissions,
    "quotations": get_quotations,
    "pronoun_corrected_text": get_corrected_text,
    "translation_mismatches": get_mismatches,
    "coref_chains": get_chains,
    "coref_merges": get_merges,
}


def register_extensions() -> None:
    Doc.set_extension("translation", getter=get_translation, setter=set_translation, force=True)
    Doc.set_extension("speakers", getter=get_speakers, setter=set_speakers, force=True)
    Doc.set_extension("known_entities", default=None, force=True)
    for level in LEVELS:
        Doc.set_extension(f"{level}_alignments", getter=partial(get_alignments, level=level), force=True)
    for name, getter in _VIEWS.items():
        Doc.set_extension(name, getter=getter, force=True)
    Span.set_extension("mention", getter=get_mention, force=True)
    for stretch in (Doc, Span):
        stretch.set_extension("standalone_text", getter=get_standalone_text, force=True)
        stretch.set_extension("standalone_edits", getter=get_standalone_edits, force=True)
    for container in (Doc, Span, Token):
        container.set_extension("pronoun_antecedents", getter=get_links, force=True)
        container.set_extension("pronoun_resolved_text", getter=get_resolved_text, force=True)
