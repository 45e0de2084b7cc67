// Package history writes large synthetic histories for benchmarks. The records
// have the agents' real shapes. Their sizes and mix are assumptions: three
// quarters of the bytes are tool output, full of escapes, and stored twice.
package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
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
	words      = strings.Fields("tenant ledger invoice parcel sensor ticket window socket vector cursor header packet thread mirror anchor budget")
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
	var format format = claude{w}
	if spec.Codex {
		format, w.skillsDir = codex{w}, "/.agents/skills/"
	}
	for range 20_000 {
		a, b := w.prose(1), w.prose(1)
		line, _ := json.Marshal(strings.Repeat("\t", w.r.IntN(4)) + []string{
			fmt.Sprintf("%s := load(%q, %d)", a, b, w.r.IntN(1000)), "}", "", "// " + w.prose(9), fmt.Sprintf("if %s.%s == nil {", a, b),
			fmt.Sprintf(`log.Printf("%s\t%%v\n", %s)`, a, b), fmt.Sprintf(`{%q: %q},`, a, b), "return " + a + ".Next(" + b + ")",
		}[w.r.IntN(8)] + "\n")
		w.code = append(w.code, string(line[1:len(line)-1]))
	}
	w.install(Home, "deploy")
	for i := range spec.Skills {
		w.install(Home, fmt.Sprint(w.prose(1), "-", i))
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

// format writes one agent's records.
type format interface {
	path() string
	open(preamble string)
	prompt(text string)
	reply(text string)
	shell(command, output string)
	read(file, content string)
	load(name, dir, body string)
}

func (w *writer) session(f format, spec Spec) {
	w.Sessions++
	w.id, w.cwd = w.uuid(), repo(w.r.IntN(5))
	w.now = start.Add(time.Duration(w.r.Int64N(int64(30 * 24 * time.Hour))))
	file, err := w.create(f.path())
	if w.err = errors.Join(w.err, err); err != nil {
		return
	}
	w.out = bufio.NewWriterSize(file, 1<<20)
	steps, preamble := w.size(35, 1.2, 2500), 100_000
	if spec.Sessions > 0 {
		steps, preamble = 2, 1000
	}
	f.open(w.source(preamble))
	for i := 0; i < steps || spec.OneFile && w.Bytes < spec.Bytes; i++ {
		if i%12 == 0 {
			f.prompt(w.prose(25))
		}
		name := teamSkills[1+w.r.IntN(len(teamSkills)-1)]
		switch dir, x := w.cwd+w.skillsDir+name, w.r.Float64(); {
		case x < 0.012:
			w.Uses++
			f.load(name, dir, w.source(4000))
		case x < 0.024:
			w.Uses++
			f.shell("cat "+dir+"/SKILL.md", w.source(4000))
		case x < 0.45:
			f.read(fmt.Sprintf("%s/src/%s/%s.go", w.cwd, w.prose(1), w.prose(1)), w.source(w.size(7000, 1.2, 2<<20)))
		default:
			commands := []string{"go vet ./...", "git diff --stat", "make test 2>&1 | tail -40", "grep -rn " + w.prose(1) + " src"}
			f.shell(commands[w.r.IntN(len(commands))], w.source(w.size(1000, 1.5, 30_000)))
		}
		if i%12 == 11 || i == steps-1 {
			f.reply(w.prose(100))
		}
	}
	w.err = errors.Join(w.err, w.out.Flush(), file.Close())
}

func repo(i int) string { return fmt.Sprint(Home, "/work/repo", i) }

func (w *writer) install(base string, names ...string) {
	for _, name := range names {
		dir := base + w.skillsDir + name
		w.file(dir+"/SKILL.md", "---\nname: "+name+"\ndescription: "+w.prose(25)+"\n---\n"+w.prose(600)+"\n")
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

// size draws from a log-normal distribution.
func (w *writer) size(median, sigma float64, limit int) int {
	return min(limit, 1+int(median*math.Exp(sigma*w.r.NormFloat64())))
}

func (w *writer) prose(count int) string {
	chosen := make([]string, count)
	for i := range chosen {
		chosen[i] = words[w.r.IntN(len(words))]
	}
	return strings.Join(chosen, " ")
}

// source returns about so many bytes of code, escaped for JSON.
func (w *writer) source(size int) string {
	var text strings.Builder
	for text.Grow(size + 100); text.Len() < size; {
		text.WriteString(w.code[w.r.IntN(len(w.code))])
	}
	return text.String()
}
