"""Resolving records of any length, a piece at a time. The command line and Ray share this."""
