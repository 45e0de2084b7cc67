package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// skillWriter makes up skills with the vocabulary and the sizes of public ones.
type skillWriter struct {
	*rand.Rand
	// common holds each word as often as public descriptions do, and rare the long tail.
	common, rare []string
}

func newSkillWriter(b *testing.B) *skillWriter {
	w := &skillWriter{Rand: rand.New(rand.NewPCG(1, 1))}
	counts, err := os.ReadFile("../internal/judge/words/frequency.txt")
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(counts)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		descriptions, err := strconv.Atoi(fields[2])
		if err != nil {
			b.Fatal(err)
		}
		for range 1 + descriptions/10 {
			w.common = append(w.common, fields[0])
		}
	}
	for range 4000 {
		w.rare = append(w.rare, w.oneOf(w.common)+w.oneOf([]string{"er", "ing", "ify", "able", "kit", "ness", "ful"}))
	}
	return w
}

func (w *skillWriter) oneOf(words []string) string { return words[w.IntN(len(words))] }

var fillerWords = strings.Fields("the a to of and in it is for that with when you")

func (w *skillWriter) words(n int) string {
	words := make([]string, n)
	for i := range words {
		switch chance := w.IntN(10); {
		case chance < 4:
			words[i] = w.oneOf(fillerWords)
		case chance < 9:
			words[i] = w.oneOf(w.common)
		default:
			words[i] = w.oneOf(w.rare)
		}
	}
	return strings.Join(words, " ")
}

func (w *skillWriter) description() string {
	return fmt.Sprintf(`Helps %s. Use when the user says "%s" or "%s", or %s. Not for %s.`,
		w.words(18), w.words(3), w.words(3), w.words(12), w.words(5))
}

// prose returns 3 to 12 KB of Markdown.
func (w *skillWriter) prose() string {
	var text strings.Builder
	for size := 3000 + w.IntN(9000); text.Len() < size; {
		fmt.Fprintf(&text, "## %s\n\n%s. %s.\n\n- **%s**: %s\n- `%s`\n\n", w.words(3), w.words(20), w.words(14), w.words(2), w.words(12), w.words(3))
	}
	return text.String()
}

// installHookSkills fills a home, in which every fifth skill is a link, and
// returns a repository with the skill handover, whose rival is handover-2.
func installHookSkills(b *testing.B, home, skillsDir string) (repo string) {
	w := newSkillWriter(b)
	skill := func(dir, description string) {
		writeHookFile(b, dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s", filepath.Base(dir), description, w.prose()))
		writeHookFile(b, dir+"/references/notes.md", w.prose())
		writeHookFile(b, dir+"/scripts/run.sh", "#!/bin/sh\necho done\n")
	}
	repo = filepath.Join(home, "shop")
	writeHookFile(b, repo+"/.git/config", "")
	writeHookFile(b, repo+"/cmd/main.go", "package main\n")
	skill(filepath.Join(repo, skillsDir, "handover"),
		`Writes a handover note, so that the next session can carry on. Use when the user says "hand over" or "wrap up", or ends the day's work.`)
	skill(filepath.Join(home, skillsDir, "handover-2"), "Saves the session's state in a handover document, and commits it.")
	for i := range *hookSkills {
		name := fmt.Sprint(strings.ReplaceAll(w.oneOf(w.common)+" "+w.oneOf(w.rare), " ", "-"), "-", i)
		dir := filepath.Join(home, skillsDir, name)
		if i%5 == 0 {
			target := filepath.Join(home, "library", name)
			if err := os.Symlink(target, dir); err != nil {
				b.Fatal(err)
			}
			dir = target
		}
		skill(dir, w.description())
	}
	return repo
}

func writeHookFile(b *testing.B, file, text string) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
}
