"""Scores how well trials and patients are read; see docs/reading-scores.md."""
