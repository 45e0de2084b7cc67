package collector_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// exampleMachine makes a disk on which Claude Code has read one skill.
func exampleMachine() (root, dataDir string, remove func()) {
	dir, err := os.MkdirTemp("", "skilltail-example-")
	orPanic(err)
	const skill = testhome.Home + "/.claude/skills/deploy"
	session := testhome.NewClaude("s").Prompt("Please deploy").Skill("deploy", skill)
	for name, text := range map[string]string{
		skill + "/SKILL.md": "---\nname: deploy\ndescription: Deploy with review.\n---\n",
		session.Path():      session.Take(),
	} {
		name = filepath.Join(dir, "root", name)
		orPanic(os.MkdirAll(filepath.Dir(name), 0o700))
		orPanic(os.WriteFile(name, []byte(text), 0o600))
	}
	return filepath.Join(dir, "root"), filepath.Join(dir, "data"), func() { orPanic(os.RemoveAll(dir)) }
}

// exampleCentre starts a NATS server that has the stream which ingesters create.
func exampleCentre() (url string, stop func()) {
	dir, err := os.MkdirTemp("", "skilltail-example-")
	orPanic(err)
	logger := slog.New(slog.DiscardHandler)
	server, err := embedded.StartNATS(dir, logger)
	orPanic(err)
	stream, err := bus.OpenQueue(context.Background(), server.URL(), logger)
	orPanic(err)
	return server.URL(), func() {
		stream.Close()
		server.Close()
		orPanic(os.RemoveAll(dir))
	}
}

func orPanic(err error) {
	if err != nil {
		panic(err)
	}
}
