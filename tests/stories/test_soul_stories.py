import jsonschema
from kubo import TOKEN
from pytest_bdd import parsers, scenarios, then, when

from forbocai_py import Agent, Ipfs, SoulPolicy
from forbocai_py.soul.format import schema

scenarios("soul.feature")


@when("its Soul is exported")
def _(story):
    story.soul = story.agent.export_soul()


@then("that fits the schema, with the persona, the memory and the state")
def _(story):
    jsonschema.validate(soul := story.soul, schema())
    assert (soul["persona"], soul["state"]["hp"]) == ("a ferryman", 85)
    assert [len(memory["embedding"]) for memory in soul["memories"]] == [384]


@when("its Soul is published")
def _(story, kubo):
    story.ipfs = Ipfs(api=kubo.api, token=TOKEN)
    story.cid = story.agent.publish_soul(story.ipfs)


@then("the CID gives an agent with the same persona, memories, state and actions")
def _(story, cortex, gate):
    policy = SoulPolicy(accept_state=["*"], ipfs=story.ipfs)
    twin = Agent.from_soul(story.cid, cortex, policy=policy, actions=[gate])
    assert (twin.memory.all(), twin.get_state()) == (
        story.agent.memory.all(),
        story.agent.get_state(),
    )
    reply = twin.process("Let me in", {"playerHasPass": True})
    assert reply.action.type == "ALLOW_PASSAGE"
    assert "ferryman" in twin.process("Good evening.").thought.prompt


@when(parsers.parse('a Soul with {hp:d} hp that remembers "{text}" is merged, averaging hp'))
def _(story, hp, text):
    stranger = Agent.create(initial_state={"hp": hp})
    stranger.memory.store(text)
    story.agent.merge_soul(stranger.export_soul(), SoulPolicy(rules={"hp": "average"}))


@then(parsers.parse("it has both memories and {hp:d} hp"))
def _(story, hp):
    assert (len(story.agent.memory), story.agent.get_state()["hp"]) == (2, hp)
