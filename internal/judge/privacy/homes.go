package privacy

import (
	"path"
	"strings"

	"github.com/skilltail/skilltail/schema"
)

// userFolder is anyone's home at the start of a path: on this system, or on
// another's disk, as WSL, Cygwin, a share or a mount shows it.
var userFolder = lazyPattern(`^(?:(?i:(?:[a-z]:|(?:/mnt|/cygdrive)?/[a-z])?/users)|` +
	`(?:/System/Volumes/Data|/Volumes/[^/]+|(?://|/wsl)[^/]+(?:/[^/]+)?|/[^/]+)??/(?:homes?|Users))/[^/]+`)

// folderName returns name, or ~ if it is only the name of a user's folder.
func folderName(name, home, dir string) string {
	if dir == "" || name != path.Base(dir) {
		return name
	}
	if userFolder().FindString(dir) == dir || strings.EqualFold(name, path.Base(home)) {
		return "~"
	}
	return name
}

// unnameHomes renames the skills whose folder is a home, since a skill is named after its folder.
func unnameHomes(rows *schema.Rows, home string) {
	unname := func(skill *string, dir string) {
		if dir != "" && (dir == home || userFolder().FindString(dir) == dir) {
			*skill = "~"
		}
	}
	for i := range rows.Uses {
		unname(&rows.Uses[i].Skill, rows.Uses[i].Dir)
	}
	for i := range rows.Failures {
		unname(&rows.Failures[i].Skill, rows.Failures[i].Dir)
	}
	for i := range rows.Writes {
		unname(&rows.Writes[i].Skill, rows.Writes[i].Dir)
	}
	for i := range rows.Verdicts {
		unname(&rows.Verdicts[i].Rival, rows.Verdicts[i].RivalDir)
	}
	for i := range rows.Decisions {
		unname(&rows.Decisions[i].Rival, rows.Decisions[i].RivalDir)
	}
	for i := range rows.Requests {
		unname(&rows.Requests[i].Instead, rows.Requests[i].InsteadDir)
	}
}
