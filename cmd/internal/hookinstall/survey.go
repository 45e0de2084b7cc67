package hookinstall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Guard says whether one agent would call the guard before a tool.
type Guard struct {
	Agent string            `json:"agent"`
	State schema.GuardState `json:"state"`
	// Detail is the settings file, or what is wrong. It stays on the machine.
	Detail string `json:"detail,omitempty"`
}

// Survey looks at the user's and the managed settings of each agent that is
// present and can be guarded. It reads a few small files, and runs nothing.
func Survey(host agent.Host, all []*agent.Agent, program Program) []Guard {
	// One hook that runs is enough, and one that may run is not "no".
	bestFirst := []schema.GuardState{
		schema.GuardStateReady, schema.GuardStateUnknown, schema.GuardStateDisabled, schema.GuardStateBroken, schema.GuardStateMissing,
	}
	guards := []Guard{}
	for _, a := range all {
		if a.Hooks == nil || a.Hooks.Setup == nil || !a.IsPresent(host) {
			continue
		}
		found := []Guard{{State: schema.GuardStateMissing}}
		for _, scope := range []agent.HookScope{agent.UserHooks, agent.ManagedHooks} {
			found = append(found, program.guardsIn(host, program.setup(host, a, agent.HookTarget{Scope: scope}))...)
		}
		best := slices.MinFunc(found, func(a, b Guard) int {
			return slices.Index(bestFirst, a.State) - slices.Index(bestFirst, b.State)
		})
		best.Agent = a.Name
		guards = append(guards, best)
	}
	return guards
}

// Summarize returns what may leave the machine.
func Summarize(guards []Guard) schema.Guards {
	states := map[string]schema.GuardState{}
	for _, guard := range guards {
		states[guard.Agent] = guard.State
	}
	return schema.GuardsOf(states)
}

// guardsIn judges each hook of ours that one settings file runs before a tool.
func (p Program) guardsIn(host agent.Host, setup agent.HookSetup) (found []Guard) {
	if setup.File == "" {
		return nil
	}
	data, err := host.Disk.ReadFile(setup.File, maxSettingsBytes)
	if disk.IsMissing(err) {
		return nil
	} else if err != nil {
		return []Guard{{State: schema.GuardStateUnknown, Detail: fmt.Sprintf("%s: %v", setup.File, disk.Cause(err))}}
	}
	data = disk.PlainText(data)
	if setup.Format == agent.PluginHooks {
		return pluginGuards(host, setup, string(data))
	}
	read, language := commandsBeforeTools, "JSON"
	if setup.Format == agent.TOMLHooks {
		read, language = tableCommandsBeforeTools, "TOML"
	}
	commands, valid := read(data, setup)
	if !valid {
		return []Guard{{State: schema.GuardStateUnknown, Detail: setup.File + " is not valid " + language}}
	}
	for _, command := range commands {
		if p.owns(command) {
			quoted, _ := programOf(command)
			found = append(found, guardOf(host, setup, unquote(quoted, host.NativeShell())))
		}
	}
	return found
}

// pluginGuards judges a plugin's script, if it is ours.
func pluginGuards(host agent.Host, setup agent.HookSetup, source string) []Guard {
	start, isOurs := launchOf(source)
	if !isOurs {
		return nil
	}
	for name := range setup.Plugin.Beside {
		file := paths.Join(paths.Parent(setup.File), name)
		if _, err := host.Disk.Stat(file); err != nil {
			return []Guard{{State: schema.GuardStateBroken, Detail: fmt.Sprintf("%s: %v", file, disk.Cause(err))}}
		}
	}
	if enabler := setup.Plugin.Enabler; enabler != nil {
		if _, lineage, _ := findEnabler(string(host.ReadSettings(enabler.File)), enabler); lineage == nil {
			setup.Doubt = strings.Join(enabler.Keys, ".") + " was not found in " + enabler.File
		}
	}
	return []Guard{guardOf(host, setup, start.Program)}
}

func guardOf(host agent.Host, setup agent.HookSetup, program string) Guard {
	if len(setup.Obstacles) > 0 {
		return Guard{State: schema.GuardStateDisabled, Detail: setup.Obstacles[0]}
	}
	program = paths.Clean(program)
	if !paths.IsAbs(program) {
		return Guard{State: schema.GuardStateUnknown, Detail: setup.File + " leaves it to the agent's shell to find " + program}
	}
	info, err := host.Disk.Stat(program)
	switch {
	case err != nil:
		return Guard{State: schema.GuardStateBroken, Detail: fmt.Sprintf("%s: %v", program, disk.Cause(err))}
	case !info.Mode().IsRegular(), !paths.IsWindows(program) && info.Mode()&0o111 == 0:
		return Guard{State: schema.GuardStateBroken, Detail: program + " is not executable"}
	case setup.Doubt != "":
		return Guard{State: schema.GuardStateUnknown, Detail: setup.Doubt}
	}
	return Guard{State: schema.GuardStateReady, Detail: setup.File}
}
