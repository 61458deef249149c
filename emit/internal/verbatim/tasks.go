package verbatim

// A prediction is a list of stages, a stage is some tasks, and a task has some rounds. The rounds of one stage
// need nothing of each other, so the bits of the result do not depend on their order, or on who runs them.

// nnRoom is the scratch of a call, and that of the goroutine which made it.
type nnRoom struct {
	own     nnOwn
	scratch nnScratch
}

var nnRooms nnPool[nnRoom]

// nnRunAlone runs all rounds in turn.
func nnRunAlone(call nnCall) {
	room := nnRooms.get()
	defer nnRooms.put(room)
	for task, rounds := range &call.rounds {
		for round := range rounds {
			call.run(&room.scratch, &room.own, task, round)
		}
	}
}
