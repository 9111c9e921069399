"""Reading and writing labelled corpora."""
