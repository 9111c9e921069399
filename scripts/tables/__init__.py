"""Builders of the tables in spacy_bicoref/weights."""
