"""Write a JUnit report."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.files import replacing

# XML has no way to write these, not even escaped.
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_suite(path: Path, name: str, tests: Sequence[ElementTree.Element]) -> None:
    """Write one suite of `testcase` elements."""
    totals = {"name": name, "tests": str(len(tests))}
    for kind in ("failure", "error"):
        totals[f"{kind}s"] = str(sum(test.find(kind) is not None for test in tests))
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals).extend(tests)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    with replacing(path) as file:
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
