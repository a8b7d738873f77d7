from pytest_bdd import given, parsers, scenarios, then, when

from forbocai_py import Bridge

scenarios("bridge.feature")


@given("a Bridge that allows equipping only what is owned, and no trade in a fight")
def _(story):
    def peace(action, context):
        return "INVALID_DURING_COMBAT" if action.type == "TRADE" and context["inCombat"] else True

    story.bridge = Bridge([Bridge.require_ownership("EQUIP", "inventory"), peace])


@when(parsers.parse('an owner of "{items}" tries to equip the "{item}"'))
def _(story, items, item):
    story.item = item
    context = {"agentState": {"inventory": items.split(", ")}}
    story.verdict = story.bridge.validate({"type": "EQUIP", "item": item}, context)


@when("someone tries to trade in a fight")
def _(story):
    story.verdict = story.bridge.validate({"type": "TRADE"}, {"inCombat": True})


@then("the action is handed on")
def _(story):
    assert (story.verdict.valid, story.verdict.action.payload) == (True, {"item": story.item})


@then(parsers.parse('the verdict is "{reason}"'))
def _(story, reason):
    assert (story.verdict.valid, story.verdict.reason) == (False, reason)


@then(parsers.parse('it names the "{item}"'))
def _(story, item):
    assert story.verdict.item == item
