"""The mention-pair resolvers, the ways to combine them, and the ranker."""
