package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/testkit/otlptest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Every secret holds this word. The home's is a path, which local files may hold.
const (
	canary     = "CANARY"
	secretHome = "/home/" + canary + "-home"
)

func plantSecrets(m *testhome.Machine) (hookLog string) {
	repo := secretHome + "/shop"
	team, own := repo+"/.claude/skills/deploy", secretHome+"/.claude/skills/deploy"
	m.Write(repo+"/.git/config", "[remote \"origin\"]\n\turl = https://CANARY-user:CANARY-token@git.example/acme/shop.git?key=CANARY-query\n")
	m.Write(repo+"/.skilltail.yaml", "contests: [{skill: deploy, when: 'ship'}]\n")
	m.Skill(team, "CANARY-body", "scripts/run.sh")
	m.Write(own+"/SKILL.md", "---\nname: deploy\ndescription: CANARY-description\n---\nCANARY-body\n")
	m.Touch(own, testhome.Installed)
	// The matcher can only tell that a prompt asks for this skill by the secret word.
	feeder := repo + "/.claude/skills/aviary"
	m.Write(feeder+"/SKILL.md", "---\nname: aviary\ndescription: Feed the CANARY. Use when asked to feed a CANARY.\n---\n")
	m.Touch(feeder, testhome.Installed)

	c := testhome.NewClaude("s")
	c.Cwd = repo
	c.Prompt("Feed the CANARY").Reply("CANARY-reply")
	c.Prompt("Ship it, CANARY-prompt").Skill("deploy", own).Reply("CANARY-reply")
	c.Tool("Skill", testhome.Object{"skill": "CANARY-name", "args": "CANARY-argument"}, "Unknown skill: CANARY-name", true)
	c.Tool("Write", testhome.Object{"file_path": team + "/notes.md", "content": "CANARY-content"}, "CANARY-output", false)
	c.Bash("TOKEN=CANARY-variable sh .claude/skills/deploy/scripts/run.sh --key CANARY-argument", "CANARY-output")
	c.Bash("grep -r CANARY-pattern "+own, own+"/SKILL.md:CANARY-body")
	c.Bash("cat .claude/skills/deploy/SKILL.md 'CANARY-unclosed", "CANARY-output")
	// A call still waits for its result, and the last prompt looks like a command.
	c.Record("assistant", testhome.Object{"message": testhome.Object{"content": []any{testhome.Object{
		"type": "tool_use", "id": "waiting", "name": "Bash", "input": testhome.Object{"command": "grep CANARY-pattern .claude/skills/deploy/SKILL.md; echo CANARY-argument"},
	}}}})
	c.Prompt("/CANARY-word and more")
	m.Write(secretHome+"/.claude/projects/shop/s.jsonl", c.Take()+`{"type":"user","message":"CANARY-damage`+"\n")

	hookLog = secretHome + "/hooks.jsonl"
	for _, session := range []string{`"session_id":"claude"`, `"session_id":"codex","turn_id":"t"`} {
		common := `{` + session + `,"cwd":"` + repo + `","hook_event_name":`
		m.Append(hookLog, common+`"UserPromptSubmit","prompt":"Ship with $CANARY_WORD, CANARY-prompt"}`+"\n"+
			common+`"PreToolUse","tool_name":"Bash","tool_use_id":"1","tool_input":{"command":"sh .claude/skills/deploy/scripts/run.sh CANARY-argument"}}`+"\n")
	}
	return hookLog
}

func TestNoSecretLeavesTheTranscripts(t *testing.T) {
	m, data := testhome.New(t), t.TempDir()
	hookLog := plantSecrets(m)
	natsURL, dsn, receiver := testenv.NATS(t), testenv.ClickHouseDSN(t), otlptest.New(t)
	db := testenv.Migrated(t, dsn)

	var mu sync.Mutex
	var wire []byte
	tap, err := nats.Connect(natsURL)
	must(t, err)
	defer tap.Close()
	_, err = tap.Subscribe(">", func(message *nats.Msg) {
		mu.Lock()
		defer mu.Unlock()
		wire = fmt.Appendf(wire, "%s %v %s\n", message.Subject, message.Header, message.Data)
	})
	must(t, err)
	must(t, tap.Flush())

	machine := []string{"--root", m.Root, "--home", secretHome, "--hook-log", hookLog, "--data", data}
	dryRun := run(t, append([]string{"collect", "--dry-run"}, machine...)...).want(t, 0, "git.example/acme/shop")
	var logs [2]bytes.Buffer
	var processes []*exec.Cmd
	for i, args := range [][]string{{"ingest", "--nats", natsURL, "--clickhouse", dsn}, append([]string{"collect", "--nats", natsURL}, machine...)} {
		cmd := command(t, args...)
		cmd.Env = append(append(cmd.Env, "SKILLTAIL_OTEL_EVENTS=true"), receiver.Env()...)
		cmd.Stdout, cmd.Stderr = &logs[i], &logs[i]
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		processes = append(processes, cmd)
	}
	testenv.Eventually(t, "the sessions", func() bool { return testenv.Answer(t, db, "SELECT count() FROM sessions") == "[[3]]" })
	testenv.Eventually(t, "the request", func() bool {
		return testenv.Answer(t, db, "SELECT outcome FROM requests WHERE skill = 'aviary'") == "[[neither]]"
	})
	// Rows show before their insert has returned, and only then are they exported.
	testenv.Eventually(t, "the exported request", func() bool { return bytes.Contains(receiver.Bytes(), []byte("skilltail.also_fit")) })
	for _, cmd := range processes {
		must(t, cmd.Process.Signal(os.Interrupt))
		must(t, cmd.Wait())
	}

	stored := ""
	tables, err := db.Query(t.Context(), "SELECT name FROM system.tables WHERE database = currentDatabase()", nil)
	must(t, err)
	for _, row := range tables.Rows {
		stored += testenv.Answer(t, db, fmt.Sprint("SELECT * FROM ", row[0]))
	}
	var state []byte
	must(t, filepath.WalkDir(data, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(name)
		state = append(state, content...)
		return err
	}))

	mu.Lock()
	defer mu.Unlock()
	withoutPaths := strings.NewReplacer(secretHome, "").Replace
	// The matcher works on stems, which lack the word's ending.
	secret := regexp.MustCompile("(?i).{0,40}" + strings.TrimSuffix(canary, "Y") + ".{0,40}")
	for _, place := range []struct{ name, text, proof, ofRequest string }{
		{"the dry run", dryRun.stdout, "~/.claude/skills/deploy", `"also_fit"`},
		{"NATS", string(wire), "~/.claude/skills/deploy", `"also_fit"`},
		{"ClickHouse", stored, "~/.claude/skills/deploy", "aviary project neither"},
		{"telemetry", string(receiver.Bytes()), "~/.claude/skills/deploy", "skilltail.also_fit"},
		{"the state", withoutPaths(string(state)), `"waiting"`, `"wants"`},
		{"the logs", withoutPaths(logs[0].String() + logs[1].String()), "s.jsonl", ""},
	} {
		for _, proof := range []string{place.proof, place.ofRequest} {
			if !strings.Contains(place.text, proof) {
				t.Errorf("%s lacks %s, so searching it proves nothing", place.name, proof)
			}
		}
		if found := secret.FindAllString(place.text, 3); found != nil {
			t.Errorf("%s holds a secret: %q", place.name, found)
		}
	}
}
