"""Fits the ranking weights and the Human PM classifier to judged topics."""
