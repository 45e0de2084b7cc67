// Package history writes large synthetic histories for benchmarks. The records
// have the agents' real shapes. Their sizes and mix follow published Claude Code
// sessions; docs/performance.md compares the two.
package history

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// Home is the home folder inside a history's root.
const Home = "/home/dev"

// Spec describes a history. Equal specs give equal histories.
type Spec struct {
	// Codex asks for Codex rollouts instead of Claude Code transcripts.
	Codex bool
	// Bytes is the size to reach, and Sessions the number. One of them is set.
	Bytes    int64
	Sessions int
	// OneFile puts all the bytes into one session.
	OneFile bool
	// Skills is how many the user has, beside six in each of five repositories.
	Skills int
}

// Truth is what was written.
type Truth struct {
	Bytes          int64
	Sessions, Uses int
}

var (
	start      = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	teamSkills = []string{"deploy", "review", "migrate", "triage", "release", "handover"}
)

type writer struct {
	Truth
	root, skillsDir string
	r               *rand.Rand
	// code holds lines of source, escaped for JSON.
	code []string
	err  error

	// The session being written.
	out     *bufio.Writer
	id, cwd string
	now     time.Time
	records int
}

// Write fills root, which stands for a machine's /.
func Write(root string, spec Spec) (Truth, error) {
	w := &writer{root: root, skillsDir: "/.claude/skills/", r: rand.New(rand.NewPCG(1, 2))}
	var format format = &claude{writer: w}
	if spec.Codex {
		format, w.skillsDir = codex{w}, "/.agents/skills/"
	}
	w.code = w.linesOfCode(20_000)
	w.install(Home, "deploy")
	for i := range spec.Skills {
		w.install(Home, fmt.Sprint(w.jargon(1), "-", i))
	}
	for i := range 5 {
		w.install(repo(i), teamSkills...)
		w.file(repo(i)+"/.git/HEAD", "ref: refs/heads/main\n")
	}
	for w.err == nil && (w.Bytes < spec.Bytes || w.Sessions < spec.Sessions) {
		w.session(format, spec)
	}
	return w.Truth, w.err
}

func repo(i int) string { return fmt.Sprint(Home, "/work/repo", i) }

func (w *writer) install(base string, names ...string) {
	for _, name := range names {
		dir := base + w.skillsDir + name
		w.file(dir+"/SKILL.md", "---\nname: "+name+"\ndescription: "+w.jargon(15)+"\n---\n"+w.jargon(400)+" "+w.prose(60)+"\n")
		for _, path := range []string{dir + "/SKILL.md", dir} {
			w.err = errors.Join(w.err, os.Chtimes(filepath.Join(w.root, path), start, start.Add(-time.Hour)))
		}
	}
}

func (w *writer) create(path string) (*os.File, error) {
	name := filepath.Join(w.root, path)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}
	return os.Create(name)
}

func (w *writer) file(path, content string) {
	file, err := w.create(path)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	w.err = errors.Join(w.err, err)
}

func (w *writer) line(format string, args ...any) {
	n, _ := fmt.Fprintf(w.out, format+"\n", args...) // Flush reports the error
	w.Bytes, w.records = w.Bytes+int64(n), w.records+1
}

func (w *writer) stamp() string {
	w.now = w.now.Add(time.Duration(1+w.r.IntN(3000)) * time.Millisecond)
	return w.now.Format("2006-01-02T15:04:05.000Z")
}

func (w *writer) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", w.r.Uint32(), w.r.IntN(1<<16), w.r.IntN(1<<12), w.r.IntN(1<<12), w.r.Uint64()>>16)
}
