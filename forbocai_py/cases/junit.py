"""Write outcomes as a JUnit report."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.errors import file_errors
from .case import FOLDER
from .run import Outcome

# XML has no way to write these, not even escaped.
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_junit(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Write one suite, with a test for each outcome."""
    totals = {
        "name": "forbocai check",
        "tests": str(len(outcomes)),
        "failures": str(sum(bool(outcome.failure) for outcome in outcomes)),
        "errors": str(sum(bool(outcome.error) for outcome in outcomes)),
    }
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals).extend(map(_test, outcomes))
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        declaration = '<?xml version="1.0" encoding="utf-8"?>'
        path.write_text(f"{declaration}\n{_legal(text)}\n", encoding="utf-8")


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _test(outcome: Outcome) -> ElementTree.Element:
    case = outcome.case
    test = ElementTree.Element(
        "testcase",
        classname=f"{case.scene}:{case.node}" if case else FOLDER,
        name=f"{case.line} ({outcome.name})" if case else outcome.name,
    )
    if error := outcome.error:
        ElementTree.SubElement(test, "error", type=error.code, message=error.message)
    elif outcome.failure:
        ElementTree.SubElement(test, "failure", message=outcome.failure).text = outcome.trace
    return test
