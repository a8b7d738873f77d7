import pytest

from forbocai_py.answers import things
from forbocai_py.answers.records import Record
from forbocai_py.protocol.definitions import Choice


@pytest.mark.parametrize(
    ("name", "title", "value", "said"),
    [
        ("Torch", "weight_kg", "0.8", "The Torch weighs 0.8 kg."),
        ("Buckler", "hands", "1", "The Buckler takes 1 hand."),
        ("Sloop", "guns", "12", "The Sloop has 12 guns."),
        ("Pea", "days_to_grow", "6", "The Pea takes 6 days to grow."),
        ("Pea", "regrows", "no", "The Pea does not regrow."),
        ("Maze", "min_level", "16", "The Maze needs level 16."),
        ("Ferry", "papers_needed", "No", "The Ferry needs no papers."),
        ("Escort the Merchant", "reward", "50 gold", "Escort the Merchant pays 50 gold."),
        ("Ames", "crime", "poisoning", "Ames' crime is poisoning."),
        ("Kit", "note", "Seals a torn suit.", "The Kit seals a torn suit."),
    ],
)
def test_a_cell_is_said_as_a_sentence(name, title, value, said):
    record = Record(Choice(id=name, name=name), [], offered=True)
    record.add(title, value)
    assert things.stated(record, [*record.fields, *record.notes][0]).fact == said
