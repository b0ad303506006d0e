import bz2
import gzip
import lzma

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from studies import (
    FULL_JSON,
    FULL_XML,
    NEW_CSV,
    as_json,
    as_lines,
    as_tar,
    as_zip,
    members,
    nct,
    studies,
    write,
)

from trialsift.indexer.sources.formats import splitting
from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import plain_text
from trialsift.indexer.sources.read import parse, read_records, read_trials
from trialsift.model.errors import InputError

THREE = studies(3)
FILES = {
    "array.json": as_json(THREE),
    "page.json": as_json({"totalCount": 3, "studies": THREE, "nextPageToken": "a"}),
    "windows.JSON": b"\xef\xbb\xbf" + as_json(THREE),
    "lines.jsonl": as_lines(THREE).replace(b"\n", b"\r\n\r\n"),
    "lines.ndjson.gz": gzip.compress(as_lines(THREE).strip(), mtime=0),
    "array.json.xz": lzma.compress(as_json(THREE)),
    "array.json.bz2": bz2.compress(as_json(THREE)),
    "site.json.zip": as_zip({**members(THREE), "Contents.txt": b"3", "__MACOSX/._0.json": b"\0"}),
    "plain.tar": as_tar(members(THREE)),
    "trec.tar.gz": as_tar({f"./000/00000/{name}": data for name, data in members(THREE).items()}, "gz"),
    "nested.tgz": as_tar({"part.zip": as_zip({"array.json.gz": gzip.compress(as_json(THREE))})}, "gz"),
}
SAMPLES = {**FILES, "a.xml": FULL_XML, "a.json": as_json(FULL_JSON), "a.csv": NEW_CSV.encode()}
reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)


def formats(path):
    return [(record.format, record.data) for record in read_records([path]) if record.format != "json"]


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_same_trials(tmp_path, name):
    assert [trial.nct_id for trial in read_trials([write(tmp_path / name, FILES[name])])] == [
        *map(nct, (1, 2, 3))
    ]


def test_a_folder_is_read_in_order_and_other_files_are_passed_over(tmp_path):
    for name, content in {
        "b/2.json": THREE[1],
        "a/1.json": THREE[0],
        "notes.txt": b"",
        ".git/x.json": b"",
    }.items():
        write(tmp_path / name, content)
    assert [trial.nct_id for trial in read_trials([tmp_path])] == [nct(1), nct(2)]


@pytest.mark.parametrize(("name", "cause"), [("missing.json", "no file or folder"), ("a.pdf", "must end in")])
def test_a_wrong_path_is_refused_before_anything_is_read(tmp_path, name, cause):
    write(tmp_path / "a.pdf", b"")
    with pytest.raises(InputError, match=cause):
        read_records([tmp_path / name])


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"lines.jsonl"}))
def test_a_file_cut_off_anywhere_never_passes_as_whole(tmp_path, name):
    whole = FILES[name].rstrip(b"\0") if name == "plain.tar" else FILES[name]
    for end in range(32, len(whole), 128 if name == "plain.tar" else 5):
        assert formats(write(tmp_path / name, whole[:end]))[-1][0] == "broken", end


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", as_lines(THREE)[:-9]), ("a.csv", NEW_CSV[:-9].encode()), ("a.csv", NEW_CSV[:140].encode())],
)
def test_a_file_of_lines_cut_off_within_one_is_broken(tmp_path, name, content):
    assert formats(write(tmp_path / name, content))[-1][0] == "broken"


def test_pages_joined_into_one_file_are_not_taken_for_the_first(tmp_path):
    assert formats(write(tmp_path / "a.json", FILES["page.json"] * 2))[-1][0] == "broken"


@pytest.mark.parametrize("pack", [as_zip, as_tar])
@pytest.mark.parametrize("member", ["../out.json", "/abs/out.json", "a/../../out.json", "..\\out.json"])
def test_a_path_that_leaves_the_archive_is_refused(tmp_path, pack, member):
    path = write(tmp_path / "in" / f"a.{pack.__name__[3:]}", pack({member: as_json(THREE[0])}))
    assert formats(path) == [("refused", b"its path leads out of the archive")]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize("name", ["a.xml", "a.json", "array.json", "a.jsonl", "a.csv"])
def test_an_oversized_member_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(splitting, "MAX_RECORD_BYTES", 200_000)
    content = (b'["' if name == "array.json" else b'"') + b"a" * 2_000_000
    [(_, cause)] = formats(write(tmp_path / "bomb.zip", as_zip({name: content})))
    assert b"larger than 32 MB" in cause


def test_an_array_may_be_far_larger_than_a_record(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_RECORD_BYTES", 200_000)
    assert len(list(read_trials([write(tmp_path / "a.json", studies(3000))]))) == 3000


def test_nesting_is_limited(tmp_path):
    content = as_zip(members(THREE))
    for _ in range(4):
        content = as_zip({"a.zip": content})
    assert formats(write(tmp_path / "a.zip", content)) == [
        ("broken", b"archives are nested more than 4 deep")
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b"[" * 100_000 + b"]" * 100_000),
        ("a.json", b'{"a":' * 100_000 + b"1" + b"}" * 100_000),
        ("a.jsonl", b"[" * 100_000),
        ("a.xml", b"<a>" * 100_000),
    ],
    ids=["array", "object", "line", "xml"],
)
def test_endless_nesting_in_a_record_is_refused(tmp_path, name, content):
    with pytest.raises(InputError):
        list(read_trials([write(tmp_path / name, content)]))


@reusing_tmp_path
@given(name=st.sampled_from(sorted(SAMPLES)), data=st.data())
def test_damaged_bytes_give_trials_or_causes_and_never_a_crash(tmp_path, name, data):
    content = bytearray(SAMPLES[name])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 4))] = data.draw(st.binary(max_size=4))
    for record in read_records([write(tmp_path / name, bytes(content))]):
        try:
            assert parse(record).nct_id.startswith("NCT")
        except BadRecord as error:
            assert str(error)


@given(st.lists(st.sampled_from(["a", "Bb", "1. ", "* ", " ", " " * 7, "\n", "\r\n", "\t", "c" * 60])))
def test_laying_out_text_loses_no_word(pieces):
    text = "".join(pieces)
    assert plain_text(text).replace("-", "*").split() == text.split()
