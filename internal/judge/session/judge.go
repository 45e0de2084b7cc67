package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// observedWithin is how close to a session's start its inventory must have
// been taken to count as observed.
const observedWithin = 5 * time.Minute

// Report is the judgement of one session. Its paths are absolute, and its row
// ids are plain hashes of some, so it must be reduced before it leaves the machine.
type Report struct {
	schema.Context
	schema.Rows
	// Home and RepoRoot are what the paths are reduced against.
	Home, RepoRoot string
	// Bare holds the names that the agent listed without a description, where
	// the transcript has the listing. It stays on the machine.
	Bare []string `json:"-"`
	// Abridged is set where Rows has only the session's own, since the others are as last judged.
	Abridged bool `json:"-"`
}

// judgement is one session being judged.
type judgement struct {
	inv     *skills.Inventory
	policy  *policy.Policy
	threads map[string]*thread
	// top is the top-level thread, or else the earliest subagent's.
	top    *thread
	ended  time.Time
	events []*event
	// delegated holds the skills that subagents were started with.
	delegated []*skills.Copy
	// histories holds the events by their copy.
	histories map[folderKey]*history
	// installed holds the copies that were there at the session's start, winner
	// first, with their versions of that time.
	installed []*skills.Copy
	// sharedKeys holds every key that several of them have, and perhaps a few more.
	sharedKeys   map[string]bool
	contests     []*contest
	contestIndex contestIndex
	// contestFor remembers the contest that sideOf goes by, for each requested copy.
	contestFor map[*skills.Copy]*contest
	// losers holds the hidden copy of each of the report's shadows, by its key.
	losers map[string][]hiddenCopy
	// told is what the transcript's listing says of the skills that it didn't give in full, by key.
	told map[string]schema.Standing
	// deeds remembers what deedsOf has sorted.
	deeds map[*thread]map[clause][]deed
	// loadsByReading is as in agent.Agent.
	loadsByReading bool
	report         Report
}

// Judge returns the session's events under a policy, which must be the one
// that it was recorded under. It returns false for a session with no dated
// record of its own.
func (s *State) Judge(world *World) (Report, bool) {
	// Choose the threads that tell of the session.
	threads, source := s.threads()
	if !s.HasActions() {
		threads = s.Hooked.threadsOfDecisions()
	}
	j := judgement{inv: s.Inventory, threads: threads, top: leadOf(threads), ended: endOf(threads)}
	if j.top == nil || j.top.Started.IsZero() || j.inv == nil {
		return Report{}, false
	}
	j.policy = s.policyIn(world)
	if a := agent.Named(world.Agents, s.Agent); a != nil {
		j.loadsByReading = a.LoadsByReading
	}

	// Work out what happened, what was installed, and which copies compete.
	j.gatherEvents()
	j.indexEvents()
	j.findInstalled()
	j.enterContests()
	j.told = j.top.Listing.standings()

	// Add the rows. The listing and the requests build on the shadows, the verdicts
	// on the requests, and the decisions and the checks on the verdicts.
	j.addSession(s, source)
	j.addActivity()
	j.addShadows()
	j.addListing(&j.report.Sessions[0])
	j.addRequests()
	j.addVerdicts()
	j.addDecisions(&s.Hooked)
	j.addChecks()
	return j.report, true
}

// leadOf returns the top-level thread, or else the earliest subagent's, or nil.
func leadOf(threads map[string]*thread) *thread {
	lead := threads[""]
	if lead != nil {
		return lead
	}
	for _, id := range slices.Sorted(maps.Keys(threads)) {
		if t := threads[id]; lead == nil || t.Started.Before(lead.Started) {
			lead = t
		}
	}
	return lead
}

func endOf(threads map[string]*thread) (ended time.Time) {
	for _, t := range threads {
		if t.Ended.After(ended) {
			ended = t.Ended
		}
	}
	return ended
}

// addSession sets the report's context, and adds the session's own row.
func (j *judgement) addSession(s *State, source schema.Source) {
	j.report.Home = j.inv.Home
	j.report.RepoRoot = j.inv.Repo.Root
	j.report.Context = schema.Context{
		Agent:     s.Agent,
		Session:   s.ID,
		StartedAt: j.top.Started,
		Repo:      s.Origin().Name,
		Branch:    j.top.Branch,
		Model:     j.top.Model,
		Evidence:  s.evidenceFor(j.top),
	}
	if j.top.Listing != nil {
		j.report.Bare = j.top.Listing.Bare
	}

	row := schema.Session{
		Row:          schema.Row{ID: s.ID},
		Cwd:          cmp.Or(j.top.StartDir, j.inv.Cwd),
		AgentVersion: j.top.Version,
		Source:       source,
	}
	total(&row, j.threads)
	j.report.Sessions = []schema.Session{row}
}

// evidenceFor says whether the inventory shows the disk as it was when top started.
func (s *State) evidenceFor(top *thread) schema.Evidence {
	takenAtStart := !top.Guessed && s.InventoriedAt.Sub(top.Started).Abs() <= observedWithin
	if takenAtStart || s.snapshotPrecedes(top.Started) {
		return schema.EvidenceObserved
	}
	return schema.EvidenceInferred
}

// findInstalled trusts the transcript over the disk: a copy that was loaded was
// there, whatever has become of it.
func (j *judgement) findInstalled() {
	// Take the inventory's copies, but for those that came later.
	j.installed = make([]*skills.Copy, 0, len(j.inv.Copies))
	j.sharedKeys = sharedKeysOf(j.inv)
	present := folderSet{}
	for _, c := range copiesOf(j.inv) {
		if c.AbsentUntil(j.ended) && !j.wasUsed(c) {
			continue
		}
		if then := c.AsOf(j.top.Started); then.Version != c.Version || then.Unversioned != c.Unversioned {
			c = new(then) // the inventory is shared
		}
		j.installed = append(j.installed, c)
		if j.wasUsed(c) {
			present.add(c)
		}
	}

	// Add those that have gone since, unless the session itself made them.
	for _, e := range j.events {
		wasLoaded := e.stated && e.isUse() && e.Copy.Key != ""
		if wasLoaded && !present.has(&e.Copy) && !j.wasWrittenBefore(e) {
			j.installed = append(j.installed, &e.Copy)
			j.sharedKeys[e.Copy.Key] = true
			present.add(&e.Copy)
		}
	}
}

func sharedKeysOf(inv *skills.Inventory) map[string]bool {
	keys := map[string]bool{}
	for _, c := range inv.Namesakes() {
		keys[c.Key] = true
	}
	return keys
}

// namesakes returns the few installed copies that can clash, in their order.
func (j *judgement) namesakes() (copies []*skills.Copy) {
	for _, c := range j.installed {
		if j.sharedKeys[c.Key] {
			copies = append(copies, c)
		}
	}
	return copies
}

// rowOf gives a row an id that is the same whenever the session is judged.
func rowOf(key string) schema.Row {
	sum := sha256.Sum256([]byte(key))
	return schema.Row{ID: hex.EncodeToString(sum[:8])}
}
