package agent

import (
	"fmt"
	"slices"
	"strings"
)

// IsPresent reports whether the agent has its settings folder, or a folder of
// transcripts, on the host. A skills folder that agents share says nothing.
// An agent that was declared is present.
func (a *Agent) IsPresent(host Host) bool {
	if a.Declared || a.ConfigDir != nil && host.Disk.IsDir(a.ConfigDir(host)) {
		return true
	}
	return a.Locations != nil && slices.ContainsFunc(a.Locations(host), func(l Location) bool { return host.Disk.IsDir(l.Dir) })
}

// Present returns the agents to speak of, in the order of all: those named, or
// with no names those that are present on the host, or all where none is.
func Present(host Host, all []*Agent, names ...string) ([]*Agent, error) {
	var known []string
	var chosen []*Agent
	for _, a := range all {
		known = append(known, a.Name)
		if slices.Contains(names, a.Name) || len(names) == 0 && a.IsPresent(host) {
			chosen = append(chosen, a)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is no agent; choose from %s", name, strings.Join(known, ", "))
		}
	}
	if len(chosen) == 0 {
		return all, nil
	}
	return chosen, nil
}
