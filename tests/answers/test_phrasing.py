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
        ("Iron Boots", "price", "30 gold", "The Iron Boots cost 30 gold."),
        ("Iron Boots", "note", "Crushes toes.", "The Iron Boots crush toes."),
        ("Ring of Kings", "dmg", "4", "The Ring of Kings does 4 damage."),
        ("Lamp", "qty", "2", "I have 2 Lamps left."),
        ("Cloak", "drawback", "Drains stamina", "The Cloak drains stamina."),
        ("Cloak", "drawback", "None", "The Cloak has no drawback."),
        ("Cloak", "prereq", "Light Step", "The Cloak needs Light Step."),
        ("Tonic", "effect", "Breathe underwater", "With the Tonic, you can breathe underwater."),
        ("Well", "objective", "Kill 8 eels", "You must kill 8 eels."),
        ("Keep", "enemies", "Guards and dogs", "The Keep's enemies are guards and dogs."),
        ("Pie", "loved by", "Ada the baker", "The Pie is loved by Ada the baker."),
        ("Ferry", "departs", "10:30", "The Ferry departs at 10:30."),
        ("Kit", "note", "Seals a torn suit.", "The Kit seals a torn suit."),
    ],
)
def test_a_cell_is_said_as_a_sentence(name, title, value, said):
    record = Record(Choice(id=name, name=name), [], offered=True)
    record.add(title, value)
    assert things.stated(record, [*record.fields, *record.notes][0]).fact == said
