from pytest_bdd import given, parsers, scenarios, then, when

scenarios("memory.feature")

THEFT = {"eventType": "THEFT", "culprit": "a thief", "apples": 3}


@when(parsers.parse('it stores "{text}" at game time {time:d}'))
def _(story, text, time):
    story.world.game_time, story.text = time, text
    story.agent.memory.store(text)


@then(parsers.parse("the database holds that text with a vector and the time {time:d}"))
def _(story, embedder, time):
    with story.world._database.alone() as connection:
        rows = connection.execute("SELECT text, embedding, timestamp FROM memories").fetchall()
    assert rows == [(story.text, embedder.embed(story.text).tobytes(), time)]


@when("it stores an event in which a thief took 3 apples")
def _(story):
    story.agent.memory.store(THEFT)


@then(parsers.parse('asking about "{query}" finds the event, with its data'))
def _(story, query):
    best = story.agent.memory.recall(query)[0]
    assert (best.text, best.metadata) == ("Theft (culprit: a thief, apples: 3)", THEFT)


@then(parsers.parse('asking about "{query}" finds only "{text}"'))
def _(story, query, text):
    assert [memory.text for memory in story.agent.memory.recall(query)] == [text]


@given(parsers.parse("it has {count:d} memories of the market"))
def _(story, count):
    for day in range(count):
        story.agent.memory.store(f"On day {day} I sold {'apples' if day % 9 else 'wool'} at market")


@then(parsers.parse('asking for {limit:d} about "{query}" gives {count:d}, best first'))
def _(story, limit, query, count):
    found = story.agent.memory.recall(query, limit=limit)
    assert ["apples" in memory.text for memory in found] == [True] * count
    assert found == sorted(found, key=lambda memory: -memory.score)
