"""Reads a typed query or a pasted note as a clinician means it."""

from trialsift.model.reading.reader import read_query

__all__ = ["read_query"]
