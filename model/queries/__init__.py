"""Reads a typed query or a pasted note as a clinician means it."""

from trialsift.model.queries.read import read_query

__all__ = ["read_query"]
