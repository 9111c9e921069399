"""Word lists and the tables derived from dictionaries."""
