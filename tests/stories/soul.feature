Feature: Souls

  Background:
    Given an agent who is "a ferryman"
    And it remembers "The player paid me double" as important

  Scenario: A Soul is JSON in the published format
    When its Soul is exported
    Then that fits the schema, with the persona, the memory and the state

  Scenario: A character is brought back from IPFS
    When its Soul is published
    Then the CID gives an agent with the same persona, memories, state and actions

  Scenario: A stranger's Soul is merged in
    When a Soul with 15 hp that remembers "The river froze" is merged, averaging hp
    Then it has both memories and 50 hp
