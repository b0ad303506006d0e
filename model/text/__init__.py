"""Reads the text of trials and of patients alike: outline, then names and tokens, then context."""
