"""Write outcomes as a JUnit report."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..tooling.junit import write_suite
from .case import FOLDER
from .run import Outcome


def write_junit(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Write one suite, with a test for each outcome."""
    write_suite(path, "forbocai check", list(map(_test, outcomes)))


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
