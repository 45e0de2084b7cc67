package hookinstall

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// HookName is the program that holds the guard alone.
const HookName = "skilltail-hook"

// Program is how agents are to start the guard.
type Program struct {
	// Binary is the absolute path of skilltail.
	Binary string
	// Hook is the absolute path of skilltail-hook. Where it is empty, agents run
	// "skilltail hook".
	Hook string
	// Flags follow "--agent NAME".
	Flags []string
}

// File returns the program that agents will start.
func (p Program) File() string { return cmp.Or(p.Hook, p.Binary) }

// dialect is the shell that reads a hook's command.
type dialect int

const (
	posix dialect = iota
	powerShell
)

func (p Program) setup(host agent.Host, a *agent.Agent) agent.HookSetup {
	shell := posix
	if paths.IsWindows(host.Home) && a.Hooks.Setup(host, "").PowerShell {
		shell = powerShell
	}
	start := []string{p.Hook}
	if p.Hook == "" {
		start = []string{p.Binary, "hook"}
	}
	words := slices.Concat(start, []string{"--agent", a.Name}, p.Flags)
	for i, word := range words {
		words[i] = shell.quote(word)
	}
	if shell == powerShell {
		words[0] = "& " + words[0]
	}
	return a.Hooks.Setup(host, strings.Join(words, " "))
}

func (d dialect) quote(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	switch {
	case word != "" && strings.Trim(word, safe) == "":
		return word
	case d == powerShell:
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// owns reports whether a command starts the guard in either form, from these
// programs or from ones that lay elsewhere.
func (p Program) owns(command string) bool {
	start, _, found := strings.Cut(strings.TrimPrefix(command, "& "), " --agent ")
	if !found {
		return false
	}
	binary, isSubcommand := strings.CutSuffix(start, " hook")
	name := path.Base(strings.ReplaceAll(strings.Trim(binary, `'"`), `\`, "/"))
	if !isSubcommand {
		return name == HookName || strings.EqualFold(name, HookName+".exe")
	}
	return strings.HasPrefix(name, "skilltail") ||
		binary == posix.quote(p.Binary) || binary == powerShell.quote(p.Binary)
}
