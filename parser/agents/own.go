package agents

import (
	"errors"
	"fmt"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/parser/internal/own"
)

// Own declares an agent of your own, which writes its transcripts as
// docs/own-agents.md describes. Its paths lie inside the root that is read.
type Own struct {
	// Name identifies it in events: up to 32 lower-case letters, digits and
	// hyphens, a letter first. It can't be a built-in agent's.
	Name string
	// Transcripts is the folder that holds its .jsonl files and no other agent's.
	// It is absolute or starts with ~/. Only a collector needs it.
	Transcripts string
	// Skills are the folders that hold its skills, the winner of a name first.
	// A relative one starts at the root of the session's repository.
	Skills []string
	// LoadsByReading is set where the model has no tool for skills, and takes
	// one up by reading its SKILL.md.
	LoadsByReading bool
}

// With returns All and then the declared agents. It serves skilltail's other
// packages, which take the declarations in their options.
func With(host agent.Host, declared []Own) ([]*agent.Agent, error) {
	all := All()
	for _, declaration := range declared {
		added, err := own.New(own.Declaration(declaration))
		if err == nil {
			err = checkApart(host, added, all)
		}
		if err != nil {
			return nil, fmt.Errorf("agent %q: %w", safetext.Cut(declaration.Name, 80), err)
		}
		all = append(all, added)
	}
	return all, nil
}

// checkApart refuses an agent whose sessions or files could be taken for another's.
func checkApart(host agent.Host, added *agent.Agent, others []*agent.Agent) error {
	switch namesake := agent.Named(others, added.Name); {
	case namesake != nil && namesake.Declared:
		return errors.New("it is declared twice; keep one")
	case namesake != nil:
		return fmt.Errorf("the name belongs to the built-in %s; choose another, such as acme-%s", namesake.Title, added.Name)
	}
	for _, ours := range added.Locations(host) {
		for _, other := range others {
			for _, theirs := range other.Locations(host) {
				_, inside := paths.Within(theirs.Dir, ours.Dir)
				_, around := paths.Within(ours.Dir, theirs.Dir)
				if inside || around {
					return fmt.Errorf("its transcripts' folder overlaps %s, where those of %s lie; give it one of its own",
						safetext.Line(theirs.Dir), other.Title)
				}
			}
		}
	}
	return nil
}
