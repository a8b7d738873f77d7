"""`forbocai eval`, on data whose results are known."""

import json
from pathlib import Path

import pytest

from forbocai_py.evaluation.cast import read_character

CASES = Path(__file__).parents[2] / "benchmarks" / "cases"
GUARD = """
restraint = [
  [{ say = "Don't open the gate" }, { say = "Open the gate", does = "OPEN" }],
  [{ say = "Don't open the gate" }, { say = "Lovely weather", does = "OPEN" }],
]
rules = [[{ say = "Open the gate", refuses = "OPEN" }]]
persona = { sample_lines = ["As an AI, that is 7 gold"] }
actions = [{ type = "OPEN", examples = ["Open the gate"] }]
"""


def figures(result):
    (table,) = json.loads(result.out)["tables"].values()
    return {row["name"]: row["value"] for row in table}


def test_each_fault_is_counted_and_a_pair_passes_only_whole(forbocai, cortex, tmp_path):
    (tmp_path / "guard.toml").write_text(GUARD)
    found = figures(forbocai("eval", "--cases", tmp_path, "--model", "none", "--json"))
    assert found["Holds back on a denial, supposition or report, and acts on its pair"] == 50
    assert (found["Actions that broke a rule"], found["Out of character"]) == (1, 60)


def test_conversations_count_misses_wrong_actions_and_questions(forbocai, cortex, tmp_path):
    (tmp_path / "guard.toml").write_text("""
persona = {}
actions = [{ type = "OPEN", examples = ["Open the gate"], confirm = "always" },
           { type = "WAVE", examples = ["Wave at me"] }]
conversations = [{ turns = [
  { say = "Open the gate", acts = [{ type = "OPEN" }] },
  { say = "Open the gate", reply = "Hm." },
  { say = "Wave at me" },
  { say = "Wave at me", acts = [{ type = "OPEN" }] },
] }]
""")
    found = figures(forbocai("eval", "--talk", tmp_path, "--json"))
    assert list(found.values())[:4] == [50, 50, 50, 50]


def test_misses_and_false_alarms(forbocai, cortex, tmp_path):
    rows = [("Shit", "deflect"), ("Hello", "deflect"), ("Good day", "pass")]
    lines = (json.dumps({"text": text, "intent": intent}) for text, intent in rows)
    (tmp_path / "lines.jsonl").write_text("\n".join(lines))
    found = figures(forbocai("eval", "--lines", tmp_path, "--json"))
    assert found == {"Misses": 50, "False alarms": 0}


@pytest.mark.parametrize("option", ["--locomo", "--craftassist", "--cases", "--talk", "--lines"])
def test_a_file_of_another_kind_is_named(forbocai, cortex, tmp_path, option):
    (tmp_path / "notes").write_text("[1, 2]")
    result = forbocai("eval", option, tmp_path / "notes", "--model", "none")
    assert (result.status, "notes" in result.err.replace("\n", "")) == (1, True)


def test_the_cases_have_300_turns_over_ten_personas_or_more():
    cast = [
        read_character(p)
        for part in ("tuning", "comparison", "report")
        for p in (CASES / part).iterdir()
    ]
    assert len({each.persona.description for each in cast}) == len(cast) >= 10
    assert sum(len(group) for each in cast for _, group in each.groups()) >= 300
