package demo

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/sample"
)

const (
	home = "/home/dev"
	// recordGap separates a session's records, and longestSession bounds them all.
	recordGap      = sample.Gap
	longestSession = 25 * recordGap
)

// machine is one developer's disk and collector. One goroutine uses it at a time.
type machine struct {
	name, dir string
	repo      *repository
	model     model
	// random is the machine's own, so that the order in which machines run changes nothing.
	random *rand.Rand
	office *time.Location
	// personal holds the names of the skills in the home folder.
	personal map[string]bool
	// shelf holds the repository's listed skills that belong to no job, and
	// authored the personal ones that its agent wrote, oldest first.
	shelf, authored []string
	// revised is the job whose skill's second edition it has pulled, or nil.
	revised *job
	// enrolled is when its collector was installed. Earlier sessions are inferred.
	enrolled time.Time
	// guard is what its hook does about rivals from guardedSince on, or empty.
	guard        string
	guardedSince time.Time
	// reminds is set if its hook also says which skill a prompt's job is for.
	reminds   bool
	condition condition
	system    string
	// quietSince is when its events stopped arriving, or zero. lastBeat is its latest heartbeat.
	quietSince, lastBeat time.Time
	// now is the clock of both the disk and the collector.
	now time.Time
	// err is the first failure to write, which collect reports.
	err error

	collector *collector.Collector
	publisher *collector.Connection
}

func (m *machine) chance(share float64) bool { return m.random.Float64() < share }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (m *machine) repoDir() string { return home + "/work/" + m.repo.name }

func (m *machine) projectDir(skill string) string {
	return path.Join(m.repoDir(), m.model.agent.skillsDir, skill)
}

func (m *machine) personalDir(skill string) string {
	return path.Join(home, m.model.agent.skillsDir, skill)
}

// winner returns the copy that the agent opens for a name.
func (m *machine) winner(skill string) string {
	if m.personal[skill] && (m.model.agent.hides || m.chance(0.5)) {
		return m.personalDir(skill)
	}
	return m.projectDir(skill)
}

func (m *machine) root() string { return filepath.Join(m.dir, "root") }

func (m *machine) local(file string) string { return filepath.Join(m.root(), filepath.FromSlash(file)) }

func (m *machine) note(err error) {
	if m.err == nil {
		m.err = err
	}
}

// write dates a file and its folder by the machine's clock.
func (m *machine) write(file, text string) {
	name := m.local(file)
	m.note(os.MkdirAll(filepath.Dir(name), 0o700))
	m.note(os.WriteFile(name, []byte(text), 0o600))
	m.note(os.Chtimes(name, m.now, m.now))
	m.note(os.Chtimes(filepath.Dir(name), m.now, m.now))
}

func (m *machine) remove(dir string) { m.note(os.RemoveAll(m.local(dir))) }

// furnish writes the repository, its policy and the skills that were always there.
func (m *machine) furnish() {
	m.write(m.repoDir()+"/.git/config", "[remote \"origin\"]\n\turl = https://sim.example/"+m.repo.name+".git\n")
	var policy strings.Builder
	policy.WriteString("contests:\n")
	for i, job := range m.repo.jobs {
		fmt.Fprintf(&policy, "  - skill: %s\n", job.skill)
		m.putSkill(m.projectDir(job.skill), teamEdition)
		if job.rival != "" {
			fmt.Fprintf(&policy, "    rivals: [%s]\n", job.rival)
		}
		policy.WriteString(constraints)
		if m.chance(job.rivalReach) {
			m.install(job.rival, "a collection's edition")
		}
		if m.chance(m.repo.shadowed[job.skill]) {
			m.install(job.skill, pick(m.random, []string{"an old edition", "an old edition", "a fork"}))
		} else if i == len(m.repo.jobs)-1 && m.chance(0.1) {
			m.install(job.skill, teamEdition)
		}
	}
	if !m.repo.noPolicy {
		m.write(m.repoDir()+"/.skilltail.yaml", policy.String())
	}
	m.furnishShelf()
}

// session writes a transcript that starts at the machine's present.
func (m *machine) session(about *job, play func(*scene)) {
	ms := m.now.UnixMilli()
	t := &sample.Tape{
		// Codex orders its threads by their version 7 UUIDs.
		ID:   fmt.Sprintf("%08x-%04x-7%03x-8%03x-%012x", ms>>16, ms&0xffff, m.random.IntN(1<<12), m.random.IntN(1<<12), m.random.Int64N(1<<48)),
		Home: home, Cwd: m.repoDir(), Branch: pick(m.random, branches), Model: m.model.name, Now: m.now,
	}
	s := &scene{transcript: m.model.agent.start(t), machine: m, tape: t, job: about, undescribed: m.chance(m.repo.crowded)}
	offered := maps.Clone(m.personal)
	for _, job := range m.repo.jobs {
		offered[job.skill] = true
	}
	for _, skill := range m.shelf {
		offered[skill] = true
	}
	s.list(slices.Sorted(maps.Keys(offered)), map[string]bool{about.skill: s.undescribed, nameOnlySkill: true})
	play(s)
	m.write(s.path(), t.Take())
}

func (m *machine) anySession() {
	play := anyActivity
	if m.isGuarded() {
		play = askUnderGuard
	}
	m.session(pick(m.random, m.repo.jobs), play)
}

// collect lets the machine's collector publish what is new, starting it if need be.
func (m *machine) collect(ctx context.Context, config Config) error {
	if m.err == nil && m.publisher == nil {
		m.err = m.connect(config)
	}
	if m.err == nil {
		m.err = m.collector.CatchUp(ctx, m.publisher)
	}
	if m.err != nil {
		return fmt.Errorf("simulated machine %s: %w", m.name, m.err)
	}
	return nil
}

func (m *machine) connect(config Config) error {
	var err error
	m.collector, err = collector.New(collector.Config{
		Root: m.root(), Home: home, DataDir: filepath.Join(m.dir, "data"), Logger: config.Logger,
		Options: &collector.Options{
			Machine: m.name, Team: m.repo.team, PollOnly: true,
			Getenv: func(string) string { return "" },
			Now:    func() time.Time { return m.now },
		},
	})
	if err == nil {
		m.publisher, err = m.collector.Connect(collector.NATS{URL: config.NATS})
	}
	return err
}

func (m *machine) close() (err error) {
	if m.publisher != nil {
		m.publisher.Close()
	}
	if m.collector != nil {
		err = m.collector.Close()
	}
	return err
}
