import pytest

from forbocai_py import Agent, ForbocError, World


def texts(agent):
    return [memory.text for memory in agent.memory.all()]


def test_loading_forgets_what_came_later_and_drops_a_pending_turn(
    merchant, scripted, mid_line, tmp_path
):
    world = World()
    agent = merchant(scripted("word " * 200, delay_ms=10)[0], world=world)
    agent.memory.store("Before")
    world.game_time = 10
    world.save_slot(tmp_path / "été 1.save")
    world.game_time = 99
    turn = mid_line(agent, "Sell me the rope")
    world.load_slot(tmp_path / "été 1.save")
    assert turn.result().error == "cancelled"
    assert (texts(agent), agent.get_state()["gold"], world.game_time) == (["Before"], 0, 10)


def test_a_returning_id_picks_up_where_it_was_and_gains_new_keys(tmp_path):
    with World(tmp_path / "world.db") as world:
        agent = Agent.create(id="ann", world=world, initial_state={"gold": 1})
        agent.set_state({"gold": 9})
        agent.memory.store("Kept")
    with World(tmp_path / "world.db") as world:
        agent = Agent.create(id="ann", world=world, initial_state={"gold": 1, "rank": 2})
        assert (agent.get_state()["gold"], agent.get_state()["rank"]) == (9, 2)
        assert texts(agent) == ["Kept"]


def test_a_snapshot_holds_agents_that_are_not_in_use():
    world = World()
    agent = Agent.create(id="ann", world=world)
    agent.memory.store("Kept")
    agent.close()
    snapshot = world.snapshot()
    world.new_game()
    agent = Agent.create(id="ann", world=world)
    assert texts(agent) == []
    world.restore(snapshot)
    assert texts(agent) == ["Kept"]


def test_a_duplicate_id_and_a_closed_agent_are_refused():
    world = World()
    first = Agent.create(id="ann", world=world)
    with pytest.raises(ForbocError, match="duplicate_agent_id"):
        Agent.create(id="ann", world=world)
    first.close()
    with pytest.raises(ForbocError, match="closed"):
        first.process("Hello")


def test_on_a_full_disk_a_turn_says_so_and_the_next_one_works(merchant, scripted, tmp_path):
    world = World(tmp_path / "world.db")
    agent = merchant(scripted("word " * 900)[0], world=world)
    with world._database.alone() as connection:
        connection.pragma("max_page_count", connection.pragma("page_count"))
        assert agent.process("Hello").error == "disk_full"
        connection.pragma("max_page_count", 100_000)
    assert (agent.process("Hello").error, len(agent.memory)) == (None, 1)
