package hookinstall

import (
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Program is how agents are to start the guard.
type Program struct {
	// Binary is an absolute path.
	Binary string
	// Flags follow "hook --agent NAME".
	Flags []string
}

func (p Program) setup(host agent.Host, a *agent.Agent) agent.HookSetup {
	powerShell := paths.IsWindows(host.Home) && a.Hooks.Setup(host, "").PowerShell
	words := append([]string{p.Binary, "hook", "--agent", a.Name}, p.Flags...)
	for i, word := range words {
		words[i] = quote(word, powerShell)
	}
	if powerShell {
		words[0] = "& " + words[0]
	}
	return a.Hooks.Setup(host, strings.Join(words, " "))
}

func quote(word string, powerShell bool) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	switch {
	case word != "" && strings.Trim(word, safe) == "":
		return word
	case powerShell:
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// owns reports whether a command starts the guard, from this binary or from a
// skilltail that lay elsewhere.
func (p Program) owns(command string) bool {
	binary, _, found := strings.Cut(strings.TrimPrefix(command, "& "), " hook --agent ")
	if !found {
		return false
	}
	name := path.Base(strings.ReplaceAll(strings.Trim(binary, `'"`), `\`, "/"))
	return strings.HasPrefix(name, "skilltail") || binary == quote(p.Binary, false) || binary == quote(p.Binary, true)
}
