"""Queries in, results out: expanding, ranking, similar trials, comparing arms."""
