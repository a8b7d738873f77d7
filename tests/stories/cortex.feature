Feature: A local model that a game can rely on

  Scenario: A named model is fetched and made ready
    When the game asks for the model "smollm2-135m"
    Then its file is in the cache
    And it can continue "One, two,"

  Scenario: The catalogue says what each model costs and can do
    Then the catalogue lists three models, each with a size, a licence and capabilities

  Scenario: Words arrive one by one
    When the model is asked "Hello, my name is"
    Then the reply comes in several pieces, with no timeout

  Scenario: A system prompt steers the reply
    Given the system prompt "You are a robot named Zorg."
    When the model is asked "What is your name?"
    Then the reply mentions "Zorg"

  Scenario: A schema shapes the reply
    When the model is asked for a monster under a schema
    Then the reply is JSON that fits the schema

  Scenario: A machine without the memory still plays
    Given a machine with 20 MB of free memory
    Then loading a model fails with "insufficient_resources"
    And a guard in Legacy Rules mode still opens the gate for a pass

  Scenario: A slow reply is given up
    When the model is given a long prompt and 5 ms to answer
    Then the reply is "..." with the error "timeout"

  Scenario: Tokens are counted and capped
    Given an agent who is "a guard"
    When the player says "Hello"
    Then the agent's tokens are counted in the session's
    And with the limit set two tokens higher, the count stops there
