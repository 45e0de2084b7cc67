package hookinstall

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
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
	// FailClosed has tool calls refused when the program is gone.
	FailClosed bool
}

// File returns the program that agents will start.
func (p Program) File() string { return cmp.Or(p.Hook, p.Binary) }

func (p Program) setup(host agent.Host, a *agent.Agent, target agent.HookTarget) agent.HookSetup {
	return a.Hooks.Setup(host, p.request(a, target))
}

func (p Program) request(a *agent.Agent, target agent.HookTarget) agent.HookRequest {
	request := agent.HookRequest{
		HookTarget: target,
		Program:    p.File(),
		Args:       slices.Concat([]string{"--agent", a.Name}, p.Flags),
		FailClosed: p.FailClosed,
	}
	if p.Hook == "" {
		request.Args = slices.Insert(request.Args, 0, "hook")
	}
	// A project's settings go to other machines, where only the PATH can find the program.
	if target.Scope == agent.ProjectHooks {
		request.Program = "skilltail"
		if p.Hook != "" {
			request.Program = HookName
		}
	}
	request.Script = script(request).write
	return request
}

// owns reports whether a command starts the guard in any form that a release
// has written, from these programs or from ones that lay elsewhere.
func (p Program) owns(command string) bool {
	binary, isSubcommand := programOf(command)
	if binary == "" {
		return false
	}
	name := path.Base(strings.ReplaceAll(strings.Trim(binary, `'"`), `\`, "/"))
	if !isSubcommand {
		return name == HookName || strings.EqualFold(name, HookName+".exe")
	}
	return strings.HasPrefix(name, "skilltail") ||
		binary == p.Binary || binary == quotePOSIX(p.Binary) || binary == quotePowerShell(p.Binary)
}

// programOf returns the program, still quoted, that a command hands --agent. It
// is empty if there is none.
func programOf(command string) (quoted string, isSubcommand bool) {
	start, _, found := strings.Cut(strings.TrimPrefix(withoutTest(command), "& "), " --agent ")
	if !found {
		return "", false
	}
	return strings.CutSuffix(start, " hook")
}
