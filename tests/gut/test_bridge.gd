extends "res://tests/gut/forboc_test.gd"

var bridge: ForbocBridge


func before_each():
	bridge = add_child_autofree(ForbocBridge.new())


func test_ownership_is_checked():
	var rule := ForbocRule.new()
	rule.kind = "ownership"
	bridge.rules = [rule]
	var context := {"inventory": ["sword"]}
	assert_true((await bridge.validate({"type": "EQUIP", "item": "sword"}, context)).valid)
	var verdict := await bridge.validate({"type": "EQUIP", "item": "shield"}, context)
	assert_eq([verdict.valid, verdict.reason, verdict.item], [false, "ITEM_NOT_OWNED", "shield"])
	assert_eq(verdict.corrected_action.type, "IDLE")


func test_a_move_out_of_bounds_is_corrected_in_2d_and_3d():
	var flat := {"type": "MOVE", "position": Vector2(50, 5)}
	var verdict := await bridge.validate(flat, {"bounds": Rect2(0, 0, 10, 10)})
	assert_eq(verdict.corrected_action.payload.position, {"x": 10.0, "y": 5.0})
	var deep := {"type": "MOVE", "position": Vector3(1, 1, -4)}
	verdict = await bridge.validate(deep, {"bounds": AABB(Vector3.ZERO, Vector3.ONE * 10)})
	assert_eq(verdict.corrected_action.payload.position, {"x": 1.0, "y": 1.0, "z": 0.0})


func test_a_gdscript_rule_refuses_with_its_reason():
	bridge.add_rule(
		func(_action, context): return "INVALID_DURING_COMBAT" if context.fight else true
	)
	assert_true((await bridge.validate({"type": "TRADE"}, {"fight": false})).valid)
	var verdict := await bridge.validate({"type": "TRADE"}, {"fight": true})
	assert_eq(verdict.reason, "INVALID_DURING_COMBAT")


func test_strict_mode_refuses_what_it_cannot_check():
	var attack := {"type": "ATTACK", "target": "ghost"}
	assert_true((await bridge.validate(attack)).valid)
	bridge.strict_mode = true
	assert_eq((await bridge.validate(attack)).reason, "MISSING_CONTEXT")
	assert_eq((await bridge.validate(attack, {"entities": ["orc"]})).reason, "TARGET_NOT_FOUND")
