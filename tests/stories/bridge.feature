Feature: The Bridge

  Background:
    Given a Bridge that allows equipping only what is owned, and no trade in a fight

  Scenario: An owned sword may be equipped
    When an owner of "sword, shield" tries to equip the "sword"
    Then the action is handed on

  Scenario: A shield that is not owned may not
    When an owner of "sword" tries to equip the "shield"
    Then the verdict is "ITEM_NOT_OWNED"
    And it names the "shield"

  Scenario: The game's own rule stops a trade
    When someone tries to trade in a fight
    Then the verdict is "INVALID_DURING_COMBAT"
