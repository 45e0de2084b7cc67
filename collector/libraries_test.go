package collector_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestALibraryIsSentOncePerChange(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	hours := time.Duration(0)
	collect := func() {
		hours += time.Hour
		l.Options.Now = later(hours)
		l.Collect()
		p.Drain()
	}
	for _, id := range []string{"a", "b"} {
		testhome.NewClaude(id).Prompt("Hello").Reply("Hello.").Save(l.Machine)
		l.Touch(rival, testhome.Installed.Add(-hours))
		collect()
	}
	expect(t, p, "SELECT count(), uniqExact(revision) FROM raw_installs", "[[4 1]]")
	expect(t, p, "SELECT skill, scope, listing_tokens FROM installs WHERE standing = 'shadowed'", "[[deploy project 0]]")
	expect(t, p, "SELECT listing_tokens, instructions_tokens, resource_tokens FROM installs WHERE skill = 'checkpoint'", "[[8 3 13]]")

	l.Remove(ownDeploy)
	l.Write(checkpoint+"/scripts/run.sh", "echo changed\n")
	l.Write(checkpoint+"/tidy", "#!/bin/sh\n")
	check := func() {
		t.Helper()
		collect()
		expect(t, p, "SELECT skill, standing FROM installs WHERE current ORDER BY skill", "[[checkpoint offered] [checkpoint-2 offered] [deploy offered]]")
		expect(t, p, "SELECT file, state FROM scripts ORDER BY file, since", "[[scripts/run.sh original] [scripts/run.sh changed] [tidy new]]")
		expect(t, p, "WITH (SELECT min(since) FROM installs) AS day SELECT count() FROM installs WHERE since <= day AND (current OR until > day)", "[[4]]")
	}
	check()
	must(t, os.Remove(filepath.Join(l.Config.DataDir, "collector", "state.db")))
	check()

	l.Remove(testhome.Repo)
	collect()
	expect(t, p, "SELECT count() FROM installs WHERE current", "[[0]]")
}

func TestAnExcludedRepositoryHasNoLibrary(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	testhome.NewClaude("a").Prompt("Hello").Reply("Hello.").Save(l.Machine)
	l.Options.Allows = func(string, string) bool { return false }
	l.Collect()
	p.Drain()
	expect(t, p, "SELECT (SELECT count() FROM installs) + (SELECT count() FROM scripts) = 0 ? 'none' : 'sent'", "[[none]]")
}
