"""The figures of docs/results.md, in Markdown."""
