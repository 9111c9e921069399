"""Sentence, word and mention alignment between a text and its translation."""
