"""What is loaded and how old it is, which every page and export states."""

from datetime import date

from flask import g
from msgspec import Struct

from trialsift.model.errors import TrialsiftError
from trialsift.webui.context import searcher

STALE_AFTER_DAYS = 14


class DataStatus(Struct):
    count: int
    # The latest update to any loaded trial, as exact as the registry gave it; empty if none has a date.
    date: str
    stale: bool
    # The trials are the invented examples, not the registry's.
    examples: bool


def data_status() -> DataStatus:
    info = searcher().generation().info
    stale = not info.examples and is_stale(info.data_date, date.today())
    return DataStatus(info.count, info.data_date, stale, info.examples)


def data_status_if_known() -> DataStatus | None:
    """For the frame of a page, which must also appear while the engine is away."""
    if g.get("engine_away"):
        return None
    try:
        return data_status()
    except TrialsiftError:
        return None


def is_stale(data_date: str, today: date) -> bool:
    # ISO dates sort as text, and a partial one sorts before its own days, which errs towards a warning.
    return data_date < date.fromordinal(today.toordinal() - STALE_AFTER_DAYS).isoformat()
