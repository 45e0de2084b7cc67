//go:build live && linux

package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience is how long one program may run.
const patience = 5 * time.Minute

// A world is a throwaway home with one repository, one agent and its model.
type world struct {
	t             *testing.T
	agent         *agent
	model         *model
	home, project string
	// programs is the folder of the skilltail that the world runs.
	programs string
	path     string
	environ  []string
}

func newWorld(t *testing.T, a *agent) *world {
	// The path is short and plain, as agents make sockets in it and name folders after it.
	root, err := os.MkdirTemp(*keep, "live")
	must(t, err)
	if *keep == "" {
		t.Cleanup(func() { _ = os.RemoveAll(root) })
	} else {
		t.Log("kept in", root)
	}

	w := &world{t: t, agent: a, model: newModel(t, filepath.Join(root, "requests.jsonl")), home: filepath.Join(root, "home")}
	w.project = filepath.Join(w.home, cmp.Or(a.project, "work/shop"))
	w.programs = *programs
	w.path = strings.Join([]string{filepath.Join(a.folder(), "node_modules/.bin"), nodeFolder, "/usr/bin", "/bin"}, ":")
	must(t, os.MkdirAll(w.project, 0o755))
	must(t, os.Mkdir(filepath.Join(root, "tmp"), 0o755))
	w.setenv("HOME", w.home)
	w.setenv("PWD", w.project)
	w.setenv("TMPDIR", filepath.Join(root, "tmp"))
	w.setenv("PATH", w.path)
	w.setenv("NODE_COMPILE_CACHE", filepath.Join(*cache, "compiled"))
	w.setenv("SHELL", "/bin/bash")
	w.setenv("LANG", "C.UTF-8")
	w.run("git", "init", "--quiet")
	a.build(w)
	a.setUp(w)
	return w
}

// setenv sets a variable for every program that runs from now on.
func (w *world) setenv(name, value string) { w.environ = append(w.environ, name+"="+value) }

// write makes a file. A relative path starts at the home.
func (w *world) write(path, text string) {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.home, path)
	}
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(text), 0o644))
}

func (w *world) writeJSON(path string, value object) {
	w.t.Helper()
	text, err := json.MarshalIndent(value, "", "  ")
	must(w.t, err)
	w.write(path, string(text)+"\n")
}

// program prepares a program to run in the repository.
func (w *world) program(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	// env finds the program on the world's PATH.
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.project, w.environ, 2*time.Second
	return cmd
}

// try runs a program. The error holds all that it printed.
func (w *world) try(argv ...string) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	cmd := w.program(argv...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err = cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return out.String(), errs.String(), fmt.Errorf("%q: %w\n%s%s", argv, err, &out, &errs)
	}
	return out.String(), errs.String(), nil
}

// run is try for a program that must succeed. It returns the standard output.
func (w *world) run(argv ...string) string {
	w.t.Helper()
	stdout, _, err := w.try(argv...)
	must(w.t, err)
	return stdout
}

func (w *world) skilltail(args ...string) string {
	w.t.Helper()
	return w.run(append([]string{filepath.Join(w.programs, "skilltail")}, args...)...)
}

func (w *world) installGuard(flags ...string) {
	w.t.Helper()
	w.skilltail(append([]string{"hook", "install", w.agent.name}, flags...)...)
	if w.agent.afterInstall != nil {
		w.agent.afterInstall(w)
	}
}

// converse starts a session in which the model answers the prompt with each
// call in turn. It fails the test unless all were made and answered.
func (w *world) converse(prompt string, calls ...call) *conversation {
	w.t.Helper()
	return w.play(w.agent.command(prompt), w.model.expect(prompt, calls))
}

// play runs a command that must bring the conversation to its end.
func (w *world) play(argv []string, c *conversation) *conversation {
	w.t.Helper()
	stdout, stderr, err := w.try(argv...)
	must(w.t, err)
	if !c.isOver() {
		w.t.Fatalf("the agent ended before the model had finished:\n%s%s", stdout, stderr)
	}
	return c
}

// check runs one named check, unless it is among the agent's gaps.
func (w *world) check(name string, check func(t *testing.T)) {
	w.t.Run(name, func(t *testing.T) {
		if reason, isGap := w.agent.gaps[name]; isGap {
			t.Skip(reason)
		}
		check(t)
	})
}
