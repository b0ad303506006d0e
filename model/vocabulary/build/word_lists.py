"""The project's own tables and stop lists."""

import hashlib
from functools import cache
from importlib.resources import files

from trialsift.model.text.folding import name_key

DATA = files("trialsift.model.vocabulary.build") / "data"


@cache
def word_list(name: str) -> frozenset[str]:
    """The keys of the comma-separated names in `data/NAME.txt`, whose comments start with "#"."""
    lines = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(name_key(word) for line in lines for word in line.partition("#")[0].split(",")) - {""}


def own_tables_digest() -> str:
    in_order = sorted(DATA.iterdir(), key=lambda file: file.name)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in in_order).encode()).hexdigest()
