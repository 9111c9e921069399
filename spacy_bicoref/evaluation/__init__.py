"""Measures and reports. Nothing here is imported at inference."""
