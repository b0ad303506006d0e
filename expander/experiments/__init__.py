"""Measuring arms against each other: offline on topics, by blind grading, and live."""
