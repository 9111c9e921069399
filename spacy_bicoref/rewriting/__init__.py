"""Texts made from a Resolution. Nothing here knows of spaCy, or of the model that ran."""
