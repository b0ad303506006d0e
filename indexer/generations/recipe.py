"""Whether an index holds the very documents that this release would write for the same trials."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import msgspec

from trialsift.indexer.generations.mapping import IndexSettings


def recipe(vocabulary_digest: str, layout: IndexSettings) -> str:
    ingredients = (_code_digest(), vocabulary_digest, layout.analyzer, layout.shards)
    return hashlib.sha256(msgspec.json.encode(ingredients)).hexdigest()[:16]


@cache
def _code_digest() -> str:
    """Of the code and its rules, so that no change to them rests on someone raising a version."""
    digest = hashlib.sha256()
    for package in ("trialsift.model", "trialsift.indexer"):
        for content in _contents(files(package)):
            digest.update(content)
    return digest.hexdigest()


def _contents(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_file():
            yield entry.read_bytes()
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _contents(entry)
