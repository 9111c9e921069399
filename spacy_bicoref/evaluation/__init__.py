"""Measures of links, chains, omissions and speakers. They know no model and no component."""
