"""Trials like a given one."""
