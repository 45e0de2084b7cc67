// Package applypatch reads the patches, starting "*** Begin Patch", that several agents' models write.
package applypatch

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Give passes on a call for each file that a patch names. They share the id.
func Give(id, patch string, sink agent.Sink) {
	var calls []agent.Call
	for line := range strings.Lines(patch) {
		header, file, _ := strings.Cut(line, ":")
		var op agent.Op
		switch header {
		case "*** Add File":
			op = agent.Write
		case "*** Update File":
			op = agent.Edit
		case "*** Delete File":
			op = agent.Delete
		case "*** Move to":
			op = agent.Write
			if len(calls) > 0 {
				calls[len(calls)-1].Op = agent.Delete
			}
		default:
			continue
		}
		calls = append(calls, agent.Call{ID: id, Op: op, Paths: []string{strings.TrimSpace(file)}})
	}
	for _, call := range calls {
		sink.Call(call)
	}
}
