"""One reader for each kind of file. Each gives prose, and a way to write the file back with edits to that prose."""
