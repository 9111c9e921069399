"""The network: entities, omitted subjects and speakers from the characters of a text."""
