//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/schema"
)

// An agent says how to install, set up and start one real program.
type agent struct {
	// name is the one that `hook install` takes.
	name string
	// npm and version pin its package.
	npm, version string
	// project is the repository's path in the home. It is work/shop if empty.
	project string
	// skills is the skills' folder in the repository.
	skills string
	// setUp writes the settings and variables that point the agent at w.model.URL.
	// It runs before `hook install`.
	setUp func(w *world)
	// afterInstall, if set, does what `hook install` leaves to the user.
	afterInstall func(w *world)
	// command answers one prompt in a new session, with no terminal, and exits.
	command func(prompt string) []string

	// These make the model's calls. An agent with no such tool leaves load or read nil.
	load  func(skill string) call
	read  func(path string) call
	shell func(command string) call

	// The rest may be left out, which skips the tests that need it.

	// otherWays are more calls that would show a file's text, by a name for each.
	otherWays func(path string) map[string]call
	write     func(path, text string) call
	// delegate has a subagent answer the prompt, and waits for it.
	delegate func(prompt string) []call
	// typed is what the user types to load a skill, in a prompt that command takes.
	typed func(skill string) string
	// resume is command for the latest session.
	resume func(prompt string) []string
	// personal is the skills' folder in the home. Of two skills with one name, the
	// agent loads the one whose scope is winner.
	personal string
	winner   schema.Scope
	// races is set where the other one sometimes wins.
	races bool

	// gaps names the checks that can't hold in this agent, each with the reason.
	gaps map[string]string
}

// An object is a JSON object.
type object = map[string]any

// A call is the model's use of a tool.
type call struct {
	tool  string
	input object
}

// freeform is the one key of the input of a tool that takes text, and not JSON.
const freeform = ""

var agents []*agent

// register is for an agent's init function.
func register(a agent) { agents = append(agents, &a) }

// release tells apart two registrations of one agent.
func (a *agent) release() string { return a.name + "@" + a.version }

func (a *agent) folder() string { return filepath.Join(*cache, strings.ReplaceAll(a.npm, "/", "+")) }

// unbuiltMark exists while the package's install scripts have yet to run.
func (a *agent) unbuiltMark() string { return filepath.Join(a.folder(), "unbuilt") }

func (a *agent) isDownloaded() bool {
	var installed struct{ Version string }
	text, err := os.ReadFile(filepath.Join(a.folder(), "node_modules", a.npm, "package.json"))
	return err == nil && json.Unmarshal(text, &installed) == nil && installed.Version == a.version
}

// download fetches the pinned version unless the cache has it. Its install
// scripts wait for the isolated process.
func (a *agent) download() error {
	if a.isDownloaded() {
		return nil
	}
	if err := os.MkdirAll(a.folder(), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(a.unbuiltMark(), nil, 0o644); err != nil {
		return err
	}
	pinned := a.npm + "@" + a.version
	fmt.Println("installing", pinned)
	npm := exec.Command("npm", "install", "--prefix", a.folder(), "--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", pinned)
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm install %s: %w\n%s", pinned, err, output)
	}
	return nil
}

// build runs the install scripts that download left out, but not those of optional
// packages. They compile add-ons for a terminal or a keychain, and fail with no network.
func (a *agent) build(w *world) {
	if _, err := os.Stat(a.unbuiltMark()); err != nil {
		return
	}
	var lock struct {
		Packages map[string]struct{ HasInstallScript, Optional bool }
	}
	text, err := os.ReadFile(filepath.Join(a.folder(), "package-lock.json"))
	must(w.t, err)
	must(w.t, json.Unmarshal(text, &lock))

	rebuild := []string{"npm", "rebuild", "--offline", "--prefix", a.folder(), a.npm}
	for folder, locked := range lock.Packages {
		if locked.HasInstallScript && !locked.Optional {
			parents := strings.Split(folder, "node_modules/")
			rebuild = append(rebuild, parents[len(parents)-1])
		}
	}
	w.run(rebuild...)
	must(w.t, os.Remove(a.unbuiltMark()))
}
