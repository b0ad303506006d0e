"""How rare and telling each word is in the registry's trials. `trialsift train words` counts them."""

import gzip
import re
from functools import cache
from importlib.resources import files
from typing import Final, Literal

import msgspec

FORMAT: Final = 1
PACKAGED_RARITIES = files("trialsift.model") / "data" / "rarities.json.gz"
# Letters and digits of the scripts in which an engine takes a run of them for one word.
_WORD = re.compile(r"[a-zß-öø-ɏα-ω][a-z0-9ß-öø-ɏα-ω]{1,39}")


class StoredRarities(msgspec.Struct):
    format: Literal[1]
    # Words joined by spaces, under their weight. Those too common to tell have 0.
    words: dict[float, str]


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@cache
def rarities() -> dict[str, float]:
    stored = msgspec.json.decode(gzip.decompress(PACKAGED_RARITIES.read_bytes()), type=StoredRarities)
    return {word: rarity for rarity, words in stored.words.items() for word in words.split()}
