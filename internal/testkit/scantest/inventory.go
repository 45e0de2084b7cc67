package scantest

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// WantInventory checks the copies that an agent finds from cwd, built-ins aside, winner
// first. Each is "KEY [STANDING] [deferred]". The guard's outline must find each by its key.
func WantInventory(t testing.TB, host agent.Host, a *agent.Agent, cwd string, want ...string) *skills.Inventory {
	t.Helper()
	finder := skills.NewFinder(host, []*agent.Agent{a}, func(f fault.Fault) { t.Errorf("fault: %v", f) })
	inv, outline := finder.Inventory(a, cwd, nil), finder.Outline(a, cwd)
	var got []string
	for _, c := range inv.Copies {
		if c.Scope == schema.ScopeBundled {
			continue
		}
		got = append(got, strings.Join(strings.Fields(c.Key+" "+string(c.Standing)+" "+flag(c.Deferred, "deferred")), " "))
		for _, focus := range []skills.Focus{{Names: []string{c.Key}}, {Path: c.Dir}} {
			if narrowed := outline.Narrow(focus).At(c.Dir); narrowed == nil || narrowed.Key != c.Key {
				t.Errorf("narrowed to %+v, %s is %+v", focus, c.Key, narrowed)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s finds\n%q, want\n%q", a.Name, got, want)
	}
	return inv
}
