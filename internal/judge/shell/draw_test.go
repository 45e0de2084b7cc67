package shell

import "math/rand/v2"

// commandDrawer makes up command lines for the property tests of the fast paths.
type commandDrawer struct {
	*rand.Rand
	words, separators []string
}

func (d commandDrawer) pick(list []string) string { return list[d.IntN(len(list))] }

// line joins up to most commands, each a program and up to three words.
func (d commandDrawer) line(most int, program func() string) (command string) {
	for i := range 1 + d.IntN(most) {
		if i > 0 {
			command += d.pick(d.separators)
		}
		command += program()
		for range d.IntN(4) {
			command += " " + d.pick(d.words)
		}
	}
	return command
}
