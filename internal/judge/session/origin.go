package session

import "github.com/skilltail/skilltail/internal/judge/skills"

// Origin returns the repository of a session that has an inventory, as that and
// the transcript tell it.
func (s *State) Origin() skills.Origin {
	inv := s.Inventory
	if inv.Origin != nil {
		return s.Corrected(*inv.Origin)
	}
	guess := skills.Origin{IsGit: inv.Repo.IsGit, Name: inv.Repo.Name}
	if inv.Cwd != "" {
		guess.Folders = []string{inv.Repo.Root, inv.Cwd}
	}
	return s.Corrected(guess)
}

// Corrected returns what a disk told of the session's folder, set right by the transcript.
func (s *State) Corrected(origin skills.Origin) skills.Origin {
	threads, _ := s.threads()
	if lead := leadOf(threads); lead != nil {
		return origin.Recorded(lead.Remote, lead.Branch)
	}
	return origin
}
