package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var recordAs = flag.String("record", "", "write this release's formats to a new folder of this name in "+formatsDir)

// offline keeps the first envelope that it refuses.
type offline struct{ envelope []byte }

func (o *offline) Publish(_ context.Context, _ string, envelope []byte) error {
	o.envelope = envelope
	return errors.New("offline")
}

// TestRecordFormats is run, with -record NAME, whenever a format changes.
func TestRecordFormats(t *testing.T) {
	if *recordAs == "" {
		t.Skip("pass -record NAME to write a fixture")
	}
	out := filepath.Join(formatsDir, *recordAs)
	must(t, os.Mkdir(out, 0o755))
	m, data := shadowedMachine(t), t.TempDir()
	m.Skill(teamDeploy, "Deploy with review.", "scripts/run.sh")
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, guard: deny, constraints: [{name: no-push, never: {shell: git push}}]}]\n")
	collected := pipetest.Collected{Host: m.Host(), DataDir: data}
	session := func(id string) *testhome.Claude {
		c := testhome.NewClaude(id).Prompt("Please deploy").Skill("deploy", ownDeploy).Bash("sh .claude/skills/deploy/scripts/run.sh; echo x > .claude/skills/deploy/log", "ok")
		c.Tool("Skill", testhome.Object{"skill": "ghost"}, "Unknown skill", true)
		c.Save(m)
		return c
	}
	catchUp := func(publisher collector.Publisher) error {
		c, err := collector.New(pipetest.Config(m, data))
		must(t, err)
		defer c.Close()
		return c.CatchUp(t.Context(), publisher)
	}

	session("stored")
	r := startUp(t, m, data)
	pipetest.Await(t, r.db, collected)
	must(t, r.Process.Signal(os.Interrupt))
	must(t, r.Wait())

	session("streamed")
	identity, err := pipetest.ReadIdentity(data)
	must(t, err)
	server, err := embedded.StartNATS(filepath.Join(data, "nats"), testenv.Logger(t))
	must(t, err)
	publisher, err := bus.NewPublisher(server.URL(), identity.ID, testenv.Logger(t))
	must(t, err)
	must(t, catchUp(publisher))
	publisher.Close()
	server.Close()

	call, rest, _ := strings.Cut(session("waiting").Read(teamDeploy+"/SKILL.md").Take(), "\n")
	m.Append(waitingTranscript, call+"\n")
	var refused offline
	if catchUp(&refused) == nil {
		t.Fatal("nothing was queued")
	}
	logDenial(t, m, data)
	rows, err := pipetest.Scanned(t.Context(), collected)
	must(t, err)

	// What is written anew at each start holds paths and passwords of this machine.
	for _, pattern := range []string{"*.lock", "clickhouse/*.*", "clickhouse/history", "clickhouse/data/status", "clickhouse/data/preprocessed_configs"} {
		names, _ := filepath.Glob(filepath.Join(data, pattern))
		for _, name := range names {
			must(t, os.RemoveAll(name))
		}
	}
	for name, content := range map[string][]byte{
		"envelope.json": refused.envelope, "rows.txt": []byte(strings.Join(rows, "\n") + "\n"), "rest.jsonl": []byte(rest),
		"data.tar.gz": pack(t, data), "root.tar.gz": pack(t, m.Root),
	} {
		must(t, os.WriteFile(filepath.Join(out, name), content, 0o644))
	}
}

// logDenial has the hook log a session's start and a denied call.
func logDenial(t *testing.T, m *testhome.Machine, data string) {
	for _, event := range []testhome.Object{
		{"hook_event_name": "SessionStart", "source": "startup"},
		{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_use_id": "c1", "tool_input": testhome.Object{"file_path": ownDeploy + "/SKILL.md"}},
	} {
		event["session_id"], event["cwd"] = "guarded", testhome.Repo
		hook := exec.Command(testenv.Binary(t), append([]string{"hook", "--agent", "claude-code", "--data", data}, m.Flags()...)...)
		hook.Stdin = strings.NewReader(testhome.JSONLine(event))
		must(t, hook.Run())
	}
	must(t, os.RemoveAll(filepath.Join(data, "hook-cache"))) // no other build reads it
}

func pack(t *testing.T, dir string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), zipped.Close()))
	return packed.Bytes()
}
