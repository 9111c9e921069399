"""Counting and tuning the sieves' parameters."""
