package collector_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestUserNamePlantedInAnOwnAgentsLinesIsNeverSent(t *testing.T) {
	r, m := rand.New(rand.NewPCG(1, 13)), testhome.New(t)
	dir := m.Skill(testhome.Repo+"/.agents/skills/deploy", "Deploy.", "scripts/run.sh")
	var template string
	for _, keys := range []string{
		`"session","model":"m","agent_version":"1.0","branch":"main"`,
		`"offer","skills":["deploy"]`,
		`"prompt","text":"Please deploy"`,
		`"load","id":"c1","name":"deploy","dir":"` + dir + `"`,
		`"result","id":"c1","status":"ok","output":""`,
		`"read","subagent":"a","id":"c2","path":"` + dir + `/missing.md"`,
		`"result","subagent":"a","id":"c2","status":"error","output":""`,
		`"shell","id":"c3","command":"sh ` + dir + `/scripts/run.sh"`,
		`"result","id":"c3","status":"ok","output":"done"`,
		`"reply","text":"I used deploy."`,
	} {
		template += `{"skilltail":1,"agent":"bot","session":"SESSION","time":"2025-01-02T10:00:00Z","cwd":"` + testhome.Repo + `","event":` + keys + "}\n"
	}

	// Each session has one field planted, its id included.
	sessions, done := 0, map[string]bool{}
	for _, found := range regexp.MustCompile(`("(\w+)":\[?)"([^"]*)"`).FindAllStringSubmatch(template, -1) {
		whole, opening, key, value := found[0], found[1], found[2], found[3]
		if done[whole] || key == "event" || key == "status" || key == "time" {
			continue
		}
		done[whole] = true
		for _, homes := range plantedHomes {
			for _, planted := range plantings(r, value, homes[r.IntN(len(homes))]) {
				sessions++
				id := fmt.Sprint("s", sessions)
				lines := strings.ReplaceAll(template, whole, opening+`"`+planted+`"`)
				m.Write(testhome.Home+"/log/"+id+".jsonl", strings.ReplaceAll(lines, "SESSION", id))
			}
		}
	}

	config := configFor(t, m)
	config.Options.Agents = []agents.Own{{Name: "bot", Transcripts: "~/log", Skills: []string{".agents/skills"}}}
	wire := collectOnce(t, config)
	if leaks := regexp.MustCompile(`(?i).{0,80}zelda.{0,80}`).FindAllString(wire.text, 5); leaks != nil {
		t.Errorf("sent %q", leaks)
	}
	if len(wire.repos()) < sessions/2 {
		t.Errorf("%d of %d sessions were sent", len(wire.repos()), sessions)
	}
}
