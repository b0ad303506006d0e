"""TREC's XML topics, each turned into what a clinician would type."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from msgspec import Struct

from trialsift.model.errors import InputError

_NO = {"no", "none", "never"}


class PMTopic(Struct, frozen=True):
    """A topic of the Precision Medicine track. Its `other` field, the comorbidities, is not typed."""

    disease: str
    gene: str
    demographic: str = ""
    treatment: str = ""

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.demographic, self.disease, self.gene, self.treatment]))


def topic_elements(xml: str, path: Path) -> list[tuple[str, Element]]:
    try:
        root = ElementTree.fromstring(xml.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not well-formed XML ({error}); mend it there.") from error
    return [
        (topic.get("number", str(position)).strip(), topic)
        for position, topic in enumerate(root.iterfind(".//{*}topic") if root.tag != "topic" else [root], 1)
    ]


def pm_topic(topic: Element) -> PMTopic | None:
    fields = {name: _text(topic.find(f"{{*}}{name}")) for name in PMTopic.__struct_fields__}
    return PMTopic(**fields) if fields["disease"] or fields["gene"] else None


def typed(topic: Element) -> str:
    if structured := pm_topic(topic):
        return structured.text
    if fields := topic.findall("{*}field"):
        answers = [_answer(field.get("name", ""), _text(field)) for field in fields]
        return ". ".join(filter(None, [topic.get("template"), *answers]))
    return _text(topic)


def _answer(question: str, answer: str) -> str:
    """A line of a questionnaire, as a note would put it."""
    if not answer:
        return ""
    if answer.lower() == "yes":
        return question
    return f"no {question}" if answer.lower() in _NO else f"{question}: {answer}"


def _text(element: Element | None) -> str:
    """Line breaks stay, since in a note they end a heading's section."""
    text = "" if element is None else "".join(element.itertext())
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
