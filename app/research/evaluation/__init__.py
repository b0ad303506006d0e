"""Reproducing the two published methods, and measuring ours beside them."""
