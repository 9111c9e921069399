"""Chinese pronoun resolution and coreference for spaCy, with the help of English."""
