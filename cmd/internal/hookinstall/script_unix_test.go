//go:build unix

package hookinstall

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

func TestEntriesOutliveTheProgram(t *testing.T) {
	host, _ := newHome(t)
	dir := filepath.Join(t.TempDir(), "it's here")
	must(t, os.Mkdir(dir, 0o700))
	t.Setenv("PATH", dir)
	hook := filepath.Join(dir, HookName)
	shell := func(entry agent.HookEntry) (string, int) {
		data, err := json.Marshal(entry.Value)
		must(t, err)
		value := jsonl.Parse(data)
		cmd := exec.Command("/bin/sh", "-c", value.Get("bash").Str()+value.Get("hooks").First().Get("command").Str())
		output, _ := cmd.CombinedOutput() // the status is compared
		return string(output), cmd.ProcessState.ExitCode()
	}
	for _, a := range guardable(t, host) {
		for _, target := range []agent.HookTarget{{}, {Scope: agent.ProjectHooks, Project: "/home"}} {
			for _, closed := range []bool{false, true} {
				for _, entry := range (Program{Hook: hook, FailClosed: closed}).setup(host, a, target).Entries {
					must(t, os.WriteFile(hook, []byte("#!/bin/sh\necho \"$@\"; exit 7"), 0o700))
					if output, status := shell(entry); output != "--agent "+a.Name+"\n" || status != 7 {
						t.Errorf("%s %s with the program: status %d, %q", a.Name, entry.Event, status, output)
					}
					must(t, os.Remove(hook))
					output, status := shell(entry)
					refuses := closed && entry.Stage == agent.StageBeforeTool
					right := refuses && status == 2 || !refuses && status == 0 && json.Valid([]byte(output))
					if !right || !strings.Contains(output, "is gone") {
						t.Errorf("%s %s without it, closed=%t: status %d, %q", a.Name, entry.Event, closed, status, output)
					}
				}
			}
		}
	}
}

func TestFilesKeepTheirOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write another user's files")
	}
	host, settings := newHome(t)
	home := filepath.Dir(filepath.Dir(settings))
	must(t, os.WriteFile(settings, []byte("{}"), 0o600))
	must(t, os.Chown(settings, 1001, 1002))
	must(t, os.Chown(home, 1003, 1004))
	run(t, Install, host, "claude-code", "/bin/skilltail")
	run(t, Install, host, "copilot-cli", "/bin/skilltail")
	for file, want := range map[string][2]uint32{
		settings:                                {1001, 1002},
		home + "/.copilot":                      {1003, 1004},
		home + "/.copilot/hooks":                {1003, 1004},
		home + "/.copilot/hooks/skilltail.json": {1003, 1004},
	} {
		info, err := os.Stat(file)
		must(t, err)
		if owner := info.Sys().(*syscall.Stat_t); [2]uint32{owner.Uid, owner.Gid} != want {
			t.Errorf("%s belongs to %d:%d", file, owner.Uid, owner.Gid)
		}
	}
}
