"""Between a Document and a spaCy Example."""

from spacy.language import Language
from spacy.training import Example

from .document import Document
from .spacy_docs import add_inputs, from_doc, to_doc


def to_example(nlp: Language, document: Document, translation: str | None = "any") -> Example:
    """The predicted Doc is tokenized, and holds the speakers and the translation but no labels.

    `translation` is a kind such as "human", or "any" for the document's first, or None to leave it to the translator.
    The reference has the same tokens, split where a labelled span needs it.
    """
    predicted = nlp.make_doc(document.text)
    predicted._.translation = None  # on purpose, so the scorers do not take the reference's
    add_inputs(predicted, document, translation)
    tokens = [(token.idx, token.idx + len(token)) for token in predicted]
    return Example(predicted, to_doc(document, nlp.vocab, tokens))


def from_example(example: Example, id: str = "") -> Document:
    """The labels of the reference. `id` names one that `to_example` did not make."""
    return from_doc(example.reference, id)
