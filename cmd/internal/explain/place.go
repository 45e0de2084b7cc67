package explain

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// LikelyDir picks the folder to explain name from, for someone who named none.
// That is here, if it lies in a repository or has such a skill of its own.
// Otherwise it is where the latest session started whose project has one.
func LikelyDir(machine *transcript.Machine, name, here string, history []session.Report) string {
	name = untyped(name)
	hasOwn := func(dir string) bool {
		for _, a := range machine.Agents {
			if slices.ContainsFunc(machine.Skills.Inventory(a, dir, nil).Copies, func(c skills.Copy) bool { return c.InRepository() && session.GoesBy(&c, name) }) {
				return true
			}
		}
		return false
	}
	if machine.Skills.Repo(here).IsGit || hasOwn(here) {
		return here
	}
	for _, report := range slices.Backward(history) {
		if dir := report.Sessions[0].Cwd; machine.Host.Disk.IsDir(dir) && hasOwn(dir) {
			return dir
		}
	}
	return here
}
