//go:build live && linux

// Package live runs the guard in the real agents, with a scripted model and no
// network. `make live` runs it.
//
// To add an agent, write a file that registers it: claudecode_test.go is an example.
package live

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	cache       = flag.String("cache", "", "the `folder` that the agents are installed in")
	programs    = flag.String("programs", "", "the `folder` of skilltail and skilltail-hook")
	chosenNames = flag.String("agents", "", "the agents to run, each as NAME or NAME@VERSION, with commas between (default: all)")
	installOnly = flag.Bool("install-only", false, "install the agents, and run none")
	keep        = flag.String("keep", "", "keep each home, and what the model was sent, under this `folder`")
)

// chosen holds the agents of this run.
var chosen []*agent

// TestMain installs what is missing, and then starts this program again in
// isolation. Only that second process runs an agent's code.
func TestMain(m *testing.M) {
	flag.Parse()
	exitOn(readFlags())
	exitOn(findNode())
	if !isIsolated() {
		for _, a := range chosen {
			exitOn(a.download())
		}
		if !*installOnly {
			exitOn(rerunIsolated())
		}
		return
	}
	exitOn(finishIsolation())
	m.Run()
}

func readFlags() error {
	if !filepath.IsAbs(*cache) || !filepath.IsAbs(*programs) {
		return errors.New("-cache and -programs need absolute paths; make live gives both")
	}
	if *keep != "" && !filepath.IsAbs(*keep) {
		return errors.New("-keep needs an absolute path")
	}
	if *chosenNames == "" {
		chosen = agents
		return nil
	}
	for name := range strings.SplitSeq(*chosenNames, ",") {
		named := slices.DeleteFunc(slices.Clone(agents), func(a *agent) bool { return a.name != name && a.release() != name })
		if len(named) == 0 {
			return fmt.Errorf("-agents: no agent is named %q", name)
		}
		chosen = append(chosen, named...)
	}
	return nil
}

// nodeFolder holds the Node.js that runs the agents.
var nodeFolder string

// findNode asks the node on the PATH, which may be a version manager's stand-in.
func findNode() error {
	const oldest = 24
	output, err := exec.Command("node", "--print", "parseInt(process.versions.node) + ' ' + process.execPath").Output()
	if err != nil {
		return fmt.Errorf("the agents need Node.js %d: %w", oldest, err)
	}
	major, program, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	if version, _ := strconv.Atoi(major); version < oldest {
		return fmt.Errorf("the agents need Node.js %d, and %s is version %s", oldest, program, major)
	}
	nodeFolder = filepath.Dir(program)
	return nil
}

func exitOn(err error) {
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "live:", err)
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.Exited() {
		os.Exit(ended.ExitCode())
	}
	os.Exit(2)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
