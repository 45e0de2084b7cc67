package hookinstall

import (
	"fmt"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// These hold nothing that JSON or a shell's echo would need escaped.
const (
	goneWarning = "skilltail: the guard is off, as its program is gone. Install it again, or remove this hook."
	goneRefusal = "skilltail: the guard is set to fail closed, and its program is gone. Install it again, or remove this hook."
)

// What stands between the test for the program and its start.
const (
	posixThen      = " && exec "
	powerShellThen = ") { & "
)

// script writes a hook's command. It tests for the program first, because some
// agents take a command that can't start for a denial.
type script agent.HookRequest

func (s script) write(shell agent.HookShell, stage agent.Stage, warningKey string) string {
	// A prompt is never refused, so that the user can still talk to the agent.
	refuses := s.FailClosed && stage == agent.StageBeforeTool
	switch {
	case shell == agent.PowerShellHook && refuses:
		return s.powerShellStart() + "[Console]::Error.WriteLine(" + quotePowerShell(goneRefusal) + "); exit 2"
	case shell == agent.PowerShellHook:
		return s.powerShellStart() + fmt.Sprintf("ConvertTo-Json @{%s=%s}; exit 0", warningKey, quotePowerShell(goneWarning))
	case refuses:
		return s.posixStart() + "echo " + quotePOSIX(goneRefusal) + " >&2; exit 2"
	}
	return s.posixStart() + "echo " + quotePOSIX(fmt.Sprintf("{%q:%q}", warningKey, goneWarning))
}

// posixStart has no "if", so that fish can read it too.
func (s script) posixStart() string {
	test := "test -x " + quotePOSIX(s.Program)
	if s.Scope == agent.ProjectHooks {
		test = "command -v " + s.Program + " >/dev/null"
	}
	return test + posixThen + s.words(quotePOSIX) + "; "
}

func (s script) powerShellStart() string {
	test := "Test-Path -LiteralPath " + quotePowerShell(s.Program)
	if s.Scope == agent.ProjectHooks {
		test = "Get-Command " + s.Program + " -ErrorAction Ignore"
	}
	return "if (" + test + powerShellThen + s.words(quotePowerShell) + "; exit $LASTEXITCODE }; "
}

func (s script) words(quote func(string) string) string {
	words := []string{quote(s.Program)}
	for _, arg := range s.Args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

// withoutTest returns a script from the program on, and any other command whole.
func withoutTest(command string) string {
	for _, then := range []string{posixThen, powerShellThen} {
		if _, start, found := strings.Cut(command, then); found {
			return start
		}
	}
	return command
}

func isPlain(word string) bool {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	return word != "" && strings.Trim(word, safe) == ""
}

func quotePOSIX(word string) string {
	if isPlain(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func quotePowerShell(word string) string {
	if isPlain(word) {
		return word
	}
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
}

// unquote undoes the shell's quoting of one word.
func unquote(word string, shell agent.HookShell) string {
	if len(word) < 2 || word[0] != word[len(word)-1] || word[0] != '\'' && word[0] != '"' {
		return word
	}
	inner := word[1 : len(word)-1]
	if shell == agent.PowerShellHook {
		return strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’").Replace(inner)
	}
	return strings.ReplaceAll(inner, `'\''`, "'")
}
