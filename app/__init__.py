"""Search ClinicalTrials.gov as an oncologist reads it.

The names below are loaded on first use, so importing this package is instant and starts nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trialsift.library import (
        Client,
        Filters,
        Patient,
        Trial,
        TrialsiftError,
        check,
        classify,
        expand,
        find_place,
        tag,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'trialsift' has no attribute {name!r}")
        return getattr(import_module("trialsift.library"), name)


__all__ = [
    "Client",
    "Filters",
    "Patient",
    "Trial",
    "TrialsiftError",
    "check",
    "classify",
    "expand",
    "find_place",
    "tag",
]
