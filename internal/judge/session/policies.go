package session

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/policy"
)

// This file says which policy a session is judged by, and what outlives a change of it.

// Archive keeps the policy files that sessions were judged by.
type Archive interface {
	// Keep is given each file that a session is judged by.
	Keep(file *policy.Policy)
	// Recall returns a file that was kept, or nil.
	Recall(fingerprint string) *policy.Policy
	// RepoAt returns the name of the repository that is at root today.
	RepoAt(root string) string
}

// judgedBy names the policy files that a session was last judged by.
type judgedBy struct {
	Versions policy.Versions `json:"versions"`
	// Root is where the repository's file lay, and Repo the repository that was there.
	Root string `json:"root,omitempty"`
	Repo string `json:"repo,omitempty"`
}

// policyIn returns today's policy. With an archive, the session keeps each file
// that has gone since: a removed worktree or another branch says nothing about
// what was observed before.
func (s *State) policyIn(world *World) *policy.Policy {
	root := s.Inventory.Repo.Root
	today := world.Policy(root)
	if world.Archive == nil {
		return today
	}

	// A repository's file counts only for that repository.
	layers, last := today.Layers, &s.JudgedBy
	if last.Root != root {
		last.Versions[policy.RepoLayer], last.Root, last.Repo = "", "", ""
	}
	if layers[policy.RepoLayer] != nil {
		if repo := world.Archive.RepoAt(root); isOtherRepo(last.Repo, repo) {
			layers[policy.RepoLayer] = nil
		} else {
			last.Root, last.Repo = root, repo
		}
	}

	// Keep the files that are there, and recall the others.
	for i, file := range layers {
		if file != nil {
			world.Archive.Keep(file)
		} else if last.Versions[i] != "" {
			layers[i] = world.Archive.Recall(last.Versions[i])
		}
	}
	last.Versions = layers.Versions()
	if layers == today.Layers {
		return today
	}
	return layers.Merge()
}

// isOtherRepo goes by the last part of a remote, which a fork or a transfer keeps.
func isOtherRepo(earlier, now string) bool {
	hadRemote := strings.Contains(earlier, "/")
	return hadRemote && !strings.EqualFold(path.Base(earlier), path.Base(now))
}

// forgetMatches is for a thread that will be read again under another policy.
// A contest stays asked for if that rests on the text of a skill that has gone.
func (r *Recorder) forgetMatches() {
	var asked []string
	for i := range r.policy.Contests {
		declared := &r.policy.Contests[i]
		name := strings.ToLower(declared.Skill)
		if len(declared.When) > 0 || !slices.Contains(r.thread.Matches.Asked, name) {
			continue
		}
		if c := declaredContest(declared, copiesOf(r.state.Inventory)); c != nil && r.World.Skills.Profile(c.intended) == nil {
			asked = append(asked, name)
		}
	}
	r.thread.Matches = matches{Policy: r.policy.Fingerprint, ReadingVersion: ReadingVersion, Asked: asked}
}
