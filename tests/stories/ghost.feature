Feature: Ghosts

  Scenario: A sound dungeon is explored
    When a ghost explores "dungeon.tscn"
    Then it has walked all of it, and found nothing wrong
    And it has the times to kill, and the curves of hit points and gold

  Scenario: A wall that should not be there is a dead end
    When a ghost explores "faults/invisible_wall.tscn"
    Then a potential dead end is flagged at the fault, after a minute there
    And that has a picture of the game

  Scenario: Generated dungeons are played side by side
    When ghosts make for the exit of 10 dungeons
    Then all are completed, each in its own time, and the average is given
