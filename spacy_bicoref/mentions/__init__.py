"""Finding mentions, with their attributes and speakers."""
