package agent

import (
	"time"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// HookTimeout is how long an agent is told to wait for the hook. It is well past
// the hook's own deadline, as a shell may be slow to start.
const HookTimeout = 15 * time.Second

// PluginTimeout is how long a plugin waits for the hook. It ends before HookTimeout,
// at which an agent may refuse the call.
const PluginTimeout = 10 * time.Second

// HookScope says whose settings hold a hook.
type HookScope uint8

// The scopes.
const (
	UserHooks HookScope = iota
	ProjectHooks
	// ManagedHooks are an administrator's, for every user of the machine.
	ManagedHooks
)

// HookShell is the language of a hook's command.
type HookShell uint8

// The shells.
const (
	POSIXHook HookShell = iota
	PowerShellHook
)

// HookTarget is the settings that a hook is to go in.
type HookTarget struct {
	Scope HookScope
	// Project is the folder that the agent is taken to start in.
	Project string
}

// HookRequest is a program that an agent is to run as its hook.
type HookRequest struct {
	HookTarget
	Program string
	Args    []string
	// FailClosed asks for tool calls to be refused when the program is gone.
	FailClosed bool
	// Script returns a command that runs the program. If that is gone, the command
	// refuses a tool call when failing closed, and else replies with a warning
	// under the given key.
	Script func(shell HookShell, stage Stage, warningKey string) string
}

// HookFormat is the kind of file that holds a hook.
type HookFormat uint8

// The formats.
const (
	// JSONHooks are settings whose "hooks" has a list for each event.
	JSONHooks HookFormat = iota
	// TOMLHooks are settings with a [[hooks]] table for each entry. An entry's
	// Value is the whole table, with at least the keys "event" and "command".
	TOMLHooks
	// PluginHooks is a script of our own, which the agent loads.
	PluginHooks
)

// PluginMark is in each file of a plugin. A file without it is not ours to change.
const PluginMark = "Written by skilltail hook install"

// HookPlugin is a JavaScript module that runs the hook, for an agent with no command hooks.
type HookPlugin struct {
	// Source is the module. It is installed below PluginMark and the constant
	// "launch", which has program, args, failClosed and timeoutMs.
	Source string
	// Beside has, by name, the other files in a folder that is the plugin's alone.
	// Each must hold PluginMark.
	Beside map[string]string
	// Enabler is the setting without which the agent may not run all of the plugin, if any.
	Enabler *HookEnabler
}

// HookEnabler is a member of a JSON or JSON5 settings file that concerns only our plugin.
type HookEnabler struct {
	File string
	Keys []string
	// Value is added if the member is missing. One that is there is the user's to keep.
	Value any
}

// HookSetup is what an agent's settings need for it to run a hook.
type HookSetup struct {
	// File is on the host. It is empty where the agent has no such file in the scope.
	File   string
	Format HookFormat
	// Blank is a JSON file's content with no hook in it, if that is more than {}.
	// If it has an empty "hooks", uninstalling leaves that member too.
	Blank   string
	Entries []HookEntry
	// Plugin stands in place of Entries in the format PluginHooks.
	Plugin HookPlugin
	// Notice is what the user must still do or know, if anything.
	Notice string
	// Obstacles name the settings that will keep the hook from running.
	Obstacles []string
	// Doubt says why the hook may not run although nothing forbids it, if so.
	Doubt string
}

// HookEntry is one item of an event's list. Value is encoded in the file's format.
type HookEntry struct {
	Event string
	Stage Stage
	Value any
}

// HookHandler is a command in the settings format of Claude Code, which others
// imitate. Each agent knows only some of the fields.
type HookHandler struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Shell   string   `json:"shell,omitempty"`
	// Timeout is in the agent's own unit.
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

// File returns the one of an agent's settings files that the target stands for.
// Project is a path inside the project's folder.
func (t HookTarget) File(user, project, managed string) string {
	switch t.Scope {
	case ProjectHooks:
		return paths.Join(t.Project, project)
	case ManagedHooks:
		return managed
	}
	return user
}

// Handler runs the program through a shell, and counts its timeout in unit.
func (r HookRequest) Handler(shell HookShell, stage Stage, unit time.Duration) HookHandler {
	return HookHandler{
		Type: "command", Command: r.Script(shell, stage, "systemMessage"), Timeout: int64(HookTimeout / unit),
	}
}

// CommonEntries gives each of the events its handler. Tools matches the tools' names.
func CommonEntries(events *StageEvents, tools string, handler func(Stage) HookHandler) (entries []HookEntry) {
	type group struct {
		Matcher string        `json:"matcher,omitempty"`
		Hooks   []HookHandler `json:"hooks"`
	}
	for stage, event := range events {
		if event == "" {
			continue
		}
		value := group{Hooks: []HookHandler{handler(Stage(stage))}}
		if Stage(stage) == StageBeforeTool || Stage(stage) == StageAfterTool {
			value.Matcher = tools
		}
		entries = append(entries, HookEntry{Event: event, Stage: Stage(stage), Value: value})
	}
	return entries
}

// NativeShell is PowerShell on Windows, and a POSIX shell elsewhere.
func (h Host) NativeShell() HookShell {
	if paths.IsWindows(h.Home) {
		return PowerShellHook
	}
	return POSIXHook
}

// BySystem returns the path that is meant for the host's system.
func (h Host) BySystem(linux, macOS, windows string) string {
	switch {
	case paths.IsWindows(h.Home):
		return windows
	case h.Disk.IsDir("/Library/Application Support"):
		return macOS
	}
	return linux
}

// SwitchedTo returns the settings file that gives a switch the value, or "" if
// none does or a later file overrules it.
func (h Host) SwitchedTo(value bool, files []string, key ...string) (decider string) {
	for _, file := range files {
		setting := h.ReadJSON(file).Get(key...)
		switch {
		case !setting.Exists():
		case setting.Bool() == value:
			decider = file
		default:
			decider = ""
		}
	}
	return decider
}
