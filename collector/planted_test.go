package collector_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// plantedHomes holds one user's home as each system writes it.
var plantedHomes = [][]string{
	{"/home/zelda", "/var/home/zelda"},
	{"/Users/zelda", "/System/Volumes/Data/Users/zelda"},
	{`C:\Users\zelda`, "c:/Users/Zelda Lee", `\\?\D:\Users\zelda`},
	{"/mnt/c/Users/zelda", `\\wsl$\Ubuntu\home\zelda`, `\\wsl.localhost\Debian\home\zelda`},
}

// plantings returns what to put in a JSON string's place: the home, a path in it,
// words around one, and the string with that path for its skill's name, or with its own paths moved there.
func plantings(r *rand.Rand, value, home string) []string {
	escaped := strings.ReplaceAll(home, `\`, `\\`)
	separator := "/"
	if escaped != home {
		separator = `\\`
	}
	inside := escaped + separator + "models" + separator + "big.gguf"
	joints := []string{" ", ":", "=", " (", `\n`}
	all := []string{escaped, inside, value + joints[r.IntN(len(joints))] + inside}
	// As part of a path it would be a folder of the repository, like src/home/page, and those are sent.
	if name := regexp.MustCompile(`(^|[^/]|\W/|^/)deploy`); name.MatchString(value) {
		all = append(all, name.ReplaceAllStringFunc(value, func(found string) string { return strings.TrimSuffix(found, "deploy") + inside }))
	}
	if skillDir := regexp.MustCompile(testhome.Repo + `(/\.\w+/skills/deploy)?`); skillDir.MatchString(value) {
		all = append(all, strings.ReplaceAll(value, testhome.Home, escaped), skillDir.ReplaceAllLiteralString(value, escaped))
	}
	return all
}

func TestUserNamePlantedInAnyFieldIsNeverSent(t *testing.T) {
	member := regexp.MustCompile(`("(\w+)":\[?)"((?:[^"\\]|\\.)*)"`) // or a list's first string
	for seed, a := range agents.All() {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			template, err := os.ReadFile("testdata/planted/" + a.Name + ".jsonl")
			must(t, err)
			r, m := rand.New(rand.NewPCG(uint64(seed), 13)), testhome.New(t)
			for _, dir := range []string{".claude", ".agents", ".github", ".gemini", ".qwen", ".opencode", ".kimi-code", ".kimi", ".pi", ".cursor"} {
				m.Skill(testhome.Repo+"/"+dir+"/skills/deploy", "Deploy.", "scripts/run.sh")
			}
			sessions := map[string]string{}
			save := func(id, records string) { sessions[id] = strings.ReplaceAll(records, "SESSION", id) }
			save("untouched", string(template))

			// Each session has one field planted. Those that only hold a word of the format are left out.
			done := map[string]bool{}
			for _, found := range member.FindAllStringSubmatch(string(template), -1) {
				whole, opening, key, value := found[0], found[1], found[2], found[3]
				if done[whole] || slices.Contains([]string{"type", "role", "status", "timestamp", "uuid"}, key) {
					continue
				}
				done[whole] = true
				for _, homes := range plantedHomes {
					for _, planted := range plantings(r, value, homes[r.IntN(len(homes))]) {
						save(fmt.Sprint("s", len(sessions)), strings.ReplaceAll(string(template), whole, opening+`"`+planted+`"`))
					}
				}
			}

			saveSessions(t, m, a.Name, sessions)
			wire := collectOnce(t, configFor(t, m))
			if strings.Contains(strings.ToLower(wire.text), "zelda") {
				leaks := regexp.MustCompile(`(?i).{0,80}zelda.{0,80}`).FindAllString(wire.text, 5)
				t.Errorf("sent %q", leaks)
			}
			mayLackFailures := a.Unverified != "" // its records may hold no results
			if len(wire.repos()) < len(sessions)/2 || !slices.ContainsFunc(wire.updates, func(u schema.Update) bool {
				return u.Session == "untouched" && len(u.Uses) >= 2 && len(u.Writes) > 0 && (len(u.Failures) > 0 || mayLackFailures)
			}) {
				t.Errorf("%d of %d sessions were sent, or the untouched one lacks its rows", len(wire.repos()), len(sessions))
			}
		})
	}
}
