"""The papers' experiments on OntoNotes."""
