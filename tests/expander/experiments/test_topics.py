import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trialsift.expander.experiments.topics import format_topics, read_pm_topics, read_qrels, read_topics
from trialsift.model.errors import InputError

REUSED_FILE = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def written(tmp_path):
    def write(content):
        path = tmp_path / "given"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def xml(*topics):
    numbered = "".join(f'<topic number="{number}">{topic}</topic>' for number, topic in enumerate(topics, 7))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<topics>{numbered}</topics>'


@pytest.mark.parametrize(
    ("topic", "typed"),
    [
        (
            "<disease>Glioma</disease> <gene>IDH2 (R172K)</gene>\n"
            "<demographic>41-year-old male</demographic><other>Gout</other>",
            "41-year-old male Glioma IDH2 (R172K)",
        ),
        (
            "<disease>glioma</disease><gene>IDH2</gene><treatment>Enasidenib</treatment>",
            "glioma IDH2 Enasidenib",
        ),
        (
            "\n  A boy of 9 with  asthma &amp; eczema.\nFamily history:\nnone\n",
            "A boy of 9 with asthma & eczema.\nFamily history:\nnone",
        ),
    ],
)
def test_trec_layouts(written, topic, typed):
    assert read_topics(written(xml(topic))) == {"7": typed}


def test_a_questionnaire_reads_as_a_note(written):
    fields = [("age", "60"), ("BMI", ""), ("insulin", "Yes"), ("stroke", "never")]
    answers = "".join(f'<field name="{name}">{answer}</field>' for name, answer in fields)
    path = written(f'<topics><topic number="3" template="gout">{answers}</topic></topics>')
    assert read_topics(path) == {"3": "gout. age: 60. insulin. no stroke"}
    assert read_pm_topics(path) == {}


def test_a_pm_topic_keeps_its_fields(written):
    topic = read_pm_topics(written(xml("<disease>glioma</disease><gene>IDH2</gene>")))["7"]
    assert (topic.disease, topic.gene) == ("glioma", "IDH2")


@pytest.mark.parametrize(("name", "count"), [("pm2017", 30), ("pm2018", 50), ("ct2021", 75), ("ct2023", 40)])
def test_real_collections(shared, name, count):
    topics = read_topics(shared / "judged" / name / "topics.xml")
    assert len(topics) == count
    assert read_qrels(shared / "judged" / name / "qrels.txt").keys() <= topics.keys()


@pytest.mark.parametrize(
    "text",
    [
        '1\t"her2 low" breast, 58F\n2\tgout\n',
        '\ufeffid\tquery\r\n1\t"""her2 low"" breast, 58F"\t\r\n\t\t\r\n2\tgout\t',
        '"1"\t"""her2 low"" breast, 58F"\n"2"\t"gout"\n',
        '"her2 low" breast, 58F\n\n gout \n',
    ],
)
def test_plain_topics_however_they_were_saved(written, text):
    assert read_topics(written(text)) == {"1": '"her2 low" breast, 58F', "2": "gout"}


def test_a_query_that_is_one_phrase_keeps_its_quotes(written):
    assert read_topics(written('a\t"her2 low"')) == {"a": '"her2 low"'}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds 0 topics"),
        ("<topics><topic>", "not well-formed"),
        (xml(""), "Topic 7 .* has 0 characters"),
        ("My queries\n1\tgout", "Line 1 "),
        ("1\tgout\n2\tasthma\tx", "Line 2 "),
        ("1\tgout\n1\tasthma", "topic id '1'"),
        ("1,gout\n2,asthma", "looks like CSV"),
        pytest.param("x" * 20_001, "20,001 characters", id="long"),
        (b"PK\x03\x04\x14\x00", "not plain text"),
    ],
)
def test_bad_topics_are_refused_with_the_cause(written, content, cause):
    with pytest.raises(InputError, match=cause):
        read_topics(written(content))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_topics_and_qrels_as_excel_saves_them(written, encoding):
    assert read_topics(written("1\tSjögren\r\n2\tgout\r\n".encode(encoding))) == {"1": "Sjögren", "2": "gout"}
    for line in ("1\t0\tNCT1\t2\r\n", "1,0,NCT1,2\r\n", "1;0;NCT1;2;\r\n"):
        assert read_qrels(written(line.encode(encoding))) == {"1": {"NCT1": 2}}
    with pytest.raises(InputError, match="Line 1 "):
        read_qrels(written("1;0;NCT1;0,5"))


@pytest.mark.parametrize(
    "table",
    [
        'id,query\n1,"gout, acute"\n2,asthma\n,\n',
        "Our topics\n\nNotes;Query;Topic\nold;gout, acute;1\n;asthma;2\n",
        "id\ttopic\tadded by\n1\tgout, acute\tme\n2\tasthma\n",
    ],
)
def test_a_header_finds_the_topics_among_other_columns(written, table):
    assert read_topics(written(table)) == {"1": "gout, acute", "2": "asthma"}
    with pytest.raises(InputError, match="do not match the header"):
        read_topics(written(table + "3\n"))


def test_qrels_plain_sampled_and_quoted(written):
    text = '1 0 NCT1 2\r\n1\tQ0\tnct2\t0\n\n2 0 NCT3 4 1\n2 0 NCT4 4 -1\n"3"\t"0"\t"NCT5"\t"1"\n1 0 NCT1 2'
    assert read_qrels(written(text)) == {"1": {"NCT1": 2, "NCT2": 0}, "2": {"NCT3": 1}, "3": {"NCT5": 1}}


@pytest.mark.parametrize(
    "line", ["1 0 NCT2", "1 0 NCT2 high", "1 0 NCT2 0.5", "1 0 NCT1 0", "1 Q0 NCT2 1 9 run", "a b 0 NCT2 1"]
)
def test_bad_qrels_name_the_line(written, line):
    with pytest.raises(InputError, match="Line 2 "):
        read_qrels(written(f"1 0 NCT1 2\n{line}"))


@REUSED_FILE
@given(st.lists(st.text('ab ,;"\t\n<é', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_exported_topics_read_back_the_same(written, queries):
    topics = {f"q{number}": query for number, query in enumerate(queries)}
    assert read_topics(written(format_topics(topics))) == topics


@REUSED_FILE
@given(st.lists(st.sampled_from([*'01a ,"\t\n\r<>-', "<topic>", "</topic>", "1 0 N 1"])).map("".join))
def test_any_text_is_read_or_refused_in_one_line(written, text):
    for read in (read_topics, read_qrels):
        try:
            assert read(written(text))
        except InputError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("heading", ["query", "Queries", '"Query text"', "topic", "note"])
def test_a_single_columns_heading_is_no_topic(tmp_path, heading):
    (tmp_path / "topics.txt").write_text(f"{heading}\ngout\nquery\n")
    assert read_topics(tmp_path / "topics.txt") == {"1": "gout", "2": "query"}
