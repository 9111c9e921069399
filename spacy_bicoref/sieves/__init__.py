"""Whole chains by the multi-pass sieves of Chen and Ng (2012)."""
