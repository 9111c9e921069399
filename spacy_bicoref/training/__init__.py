"""Fitting and tuning. Nothing here is imported at inference."""
