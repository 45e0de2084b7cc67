package privacy

import (
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// maxNamesBytes keeps a session's row within an envelope, however large its library.
const maxNamesBytes = 32 << 10

// Install returns the fields that name a copy in an agent's library.
func (r *Reducer) Install(agentName string, inv *skills.Inventory, c *skills.Copy) schema.Install {
	row := schema.Install{
		Agent: Text(agentName), Repo: Text(folderName(inv.Repo.Name, inv.Home, inv.Repo.Root)), Skill: name(c.Name),
		Dir: r.Location(inv.Home, inv.Repo.Root, c.Dir), Scope: c.Scope, Version: c.Version,
	}
	row.Slot = r.Hash(row.Agent + "\x00" + row.Repo + "\x00" + row.Dir)
	return row
}

// File makes a path inside a skill fit for an event.
func File(rel string) string {
	if text := Text(rel); !paths.IsAbs(text) {
		return text
	}
	return Text("./" + rel) // a folder named like a drive
}

// names never returns nil, so that no names are sent as an empty array.
func names(all []string) []string {
	reduced, size := make([]string, 0, len(all)), 0
	for _, skill := range all {
		if size += len(skill) + len(`"",`); size > maxNamesBytes {
			break
		}
		reduced = append(reduced, name(skill))
	}
	return reduced
}
