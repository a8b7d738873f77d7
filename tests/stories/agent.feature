Feature: An agent that talks and acts within the rules

  Scenario: A new agent has a persona, a state and no past
    Given an agent who is "a guard"
    Then it remembers nothing and has 85 hp
    When the player says "Hello"
    Then the agent answers

  Scenario: A cheated merchant is wary of a deal
    Given an agent who is "a suspicious merchant"
    And it remembers "The player cheated me" as important
    When the player says "Want to make a deal?"
    Then the agent answers
    And the model was reminded that "The traveller cheated me"
    And wary replies are likelier than from a friendly merchant who was never cheated

  Scenario: The context decides who passes
    Given an agent who is "a guard"
    And the player holds a pass
    When the player says "Let me through"
    Then the action is "ALLOW_PASSAGE"

  Scenario: A merchant cannot sell what he lacks
    Given an agent who is "a merchant"
    And it carries "rope"
    When the player says "Sell me the sword"
    Then the request is refused with "ITEM_NOT_IN_INVENTORY"

  Scenario: The game master speaks through a thinking agent
    Given an agent who is "a guard"
    When the game overrides its reply to "Hello" with "Follow me, quickly!"
    Then only "Follow me, quickly!" is heard
    When the player says "What did you say?"
    Then the model was reminded that "Follow me, quickly!"

  Scenario: The game master moves an agent past the rules
    Given an agent who is "a guard"
    When the game forces a move to the "door" that the Bridge would refuse
    Then the game has received that move

  Scenario: A designer looks up why an agent acted
    Given an agent who is "a guard"
    And it remembers "The gate was painted last spring" as important
    And the player holds a pass
    When the player says "Open the gate"
    Then its last thought shows the choice of "ALLOW_PASSAGE" and the memory

  Scenario: Thoughts are streamed
    Given an agent who is "a guard"
    When the player says "Hello"
    Then a thought was emitted with the model's raw output
