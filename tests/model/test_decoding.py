import gzip

import pytest

from trialsift.model.decoding import decode
from trialsift.model.errors import InputError

TEXTS = ["gout", "Waldenström", "MZL, 5 µg/m²", "BMI 31, 37°C", "1\tCrohn\u2019s\n2\tSão Paulo\n", "ID3 é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_what_excel_and_notepad_save_gives_the_same_text(encoding, line_end):
    for text in TEXTS:
        assert decode(text.replace("\n", line_end).encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_may_come_late(encoding):
    text = "plain words\n" * 100_000 + "Sjögren syndrome"
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("data", [gzip.compress(b"gout"), b"PK\x03\x04\x14\x00\x06\x00"])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match=r"a\.txt is not plain text"):
        decode(data, "a.txt")
