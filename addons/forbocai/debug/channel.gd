extends RefCounted
## The names of the messages between a playing game and the editor.

const PREFIX := "forboc"
## From the game: a dictionary with any of mode, agents, usage and traces.
const NEWS := "forboc:news"
## From the editor: an id, a command and its arguments.
const ASK := "forboc:ask"
## From the game: that id, an error message or "", and the result.
const ANSWER := "forboc:answer"
