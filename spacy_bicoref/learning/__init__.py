"""Hashed features and the small network that every learned step shares."""
