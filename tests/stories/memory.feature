Feature: Memory

  Background:
    Given an agent who is "a farmer"

  Scenario: A sentence is kept with its vector and its time
    When it stores "The player saved my life" at game time 120
    Then the database holds that text with a vector and the time 120

  Scenario: An event is kept as words and as data
    Given it remembers "The harvest was good" as important
    When it stores an event in which a thief took 3 apples
    Then asking about "stolen fruit" finds the event, with its data

  Scenario: Meaning finds a memory that shares no word with the question
    Given it remembers "The player betrayed me" as important
    And it remembers "It was a sunny day" as important
    Then asking about "trust issues" finds only "The player betrayed me"

  Scenario: Recall gives the best few
    Given it has 100 memories of the market
    Then asking for 5 about "apples at the market" gives 5, best first
