"""Translators from Chinese to English."""
