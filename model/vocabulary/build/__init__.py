"""Compiling the vocabulary from publishers' tables and our own. Searching needs none of this."""
