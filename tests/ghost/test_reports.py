"""Comparing builds, and what is written for people and for CI."""

import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from forbocai_py import ForbocError
from forbocai_py.ghost import Batch, GhostAgent, Run

MARKUP = '</text><script>alert("\x01é")</script>{{ 7 * 7 }}'


def run(seed=1, **fields):
    usual = {
        "plan": {"level": "res://a.tscn", "seed": seed},
        "outcome": "finished",
        "exploration_coverage": 0.99,
        "game_seconds": 100,
        "map": {"cell_size": 10, "cells": [(5, 5, 1), (15, 5, 0)], "paths": [[(5, 5), (9, 5)]]},
        "balance": {"time_to_kill": {"rat": [2]}},
        "findings": [{"kind": "fall", "message": "Fell.", "position": [0, 0]}],
    }
    return Run(**usual | fields)


@pytest.mark.parametrize(
    ("fields", "tolerances", "worse"),
    [
        ({}, {}, []),
        ({"exploration_coverage": 0.97, "game_seconds": 120, "findings": []}, {}, []),
        ({"exploration_coverage": 0.96}, {}, ["coverage"]),
        ({"exploration_coverage": 0.96}, {"coverage": 0.05}, []),
        ({"game_seconds": 130}, {}, ["game time"]),
        ({"outcome": "explored"}, {}, ["outcome"]),
        ({"balance": {"time_to_kill": {"rat": [2]}, "deaths": [1, 2]}}, {}, ["deaths"]),
        ({"balance": {"time_to_kill": {"rat": [1]}}}, {}, ["time to kill rat"]),
        ({"findings": [{"kind": "fall", "message": "Fell!", "position": [20, 0]}]}, {}, []),
        ({"findings": [{"kind": "fall", "message": "Fell.", "position": [90, 0]}]}, {}, ["fall"]),
        ({"seed": 2}, {}, ["outcome"]),
    ],
    ids=str,
)
def test_only_a_change_past_its_tolerance_is_a_regression(fields, tolerances, worse):
    rows = GhostAgent.compare(run(), run(**fields), **tolerances)
    assert [row.figure for row in rows if row.regression] == worse


def test_the_games_words_stay_text_in_every_report(tmp_path):
    wild = run(
        plan={"level": MARKUP},
        findings=[{"kind": "loop", "message": MARKUP, "position": [1, 1]}],
        dialogue=[
            dict.fromkeys(("agent", "line", "action"), MARKUP) | {"situation": {"a": MARKUP}}
        ],
        balance={"time_to_kill": {MARKUP: [0]}, "resources": {MARKUP: [(0, 0)]}},
        log=MARKUP,
    )
    failed = run(2, outcome="failed", error="game_hung", error_message=MARKUP, findings=[])
    batch = Batch(runs=[wild, failed, run(3, findings=[]), run(4)])
    files = {kind: tmp_path / kind for kind in ("json", "junit", "html")}
    GhostAgent.save(batch, **files)
    assert Batch(**json.loads(files["json"].read_bytes())) == batch
    tests = ElementTree.parse(files["junit"]).iter("testcase")
    assert [[e.tag for e in test] for test in tests] == [["failure"], ["error"], [], ["failure"]]
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(files["html"].read_text("utf-8"))
    assert [tag for tag, has in tags if tag in ("script", "link") or "src" in has] == []
    assert [has["start"] for tag, has in tags if tag == "ol"] == ["1", "2", "2", "2"]
    assert sum(MARKUP in text for text in texts) >= 7


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 2}', "[" * 10**5], ids=len)
def test_what_is_not_a_report_is_refused(tmp_path, text):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(ForbocError, match="invalid_report"):
        GhostAgent.compare(path, run())
