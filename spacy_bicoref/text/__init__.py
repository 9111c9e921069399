"""Text analysis: cleaning, sentences and the parse that every later step reads."""
