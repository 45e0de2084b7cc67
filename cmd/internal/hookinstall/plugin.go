package hookinstall

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/jsonedit"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const (
	pluginHeading = "// " + agent.PluginMark + ", which replaces any change. Remove it with skilltail hook uninstall.\n"
	launchOpening = "const launch = "
)

// launch tells a plugin how to run the hook.
type launch struct {
	Program    string   `json:"program"`
	Args       []string `json:"args"`
	FailClosed bool     `json:"failClosed"`
	TimeoutMs  int64    `json:"timeoutMs"`
}

// launchOf returns the launch of a script that we installed.
func launchOf(source string) (start launch, isOurs bool) {
	_, rest, _ := strings.Cut(source, "\n"+launchOpening)
	err := json.NewDecoder(strings.NewReader(rest)).Decode(&start)
	return start, err == nil && strings.Contains(source, agent.PluginMark)
}

// addPlugin plans to write a plugin's files, and then to enable it.
func (r editor) addPlugin(setup agent.HookSetup, request agent.HookRequest) ([]*edit, error) {
	start, err := json.Marshal(launch{request.Program, request.Args, request.FailClosed, agent.PluginTimeout.Milliseconds()})
	if err != nil {
		return nil, err
	}
	texts := filesOf(setup)
	texts[setup.File] = pluginHeading + launchOpening + string(start) + ";\n\n" + setup.Plugin.Source

	var edits []*edit
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		e, err := r.open(file)
		if err != nil {
			return nil, err
		}
		if e.before != "" && !strings.Contains(e.before, agent.PluginMark) {
			return nil, fmt.Errorf("%s was not written by skilltail; move it away and try again", file)
		}
		if err := e.become(texts[file]); err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	if enabler := setup.Plugin.Enabler; enabler != nil {
		e, err := r.rewrite(enabler.File, blankJSON, func(text string) (string, error) { return withEnabler(text, enabler) })
		return append(edits, e), err
	}
	return edits, nil
}

// removePlugin plans to undo addPlugin. Somebody else's plugin of the same name stays enabled.
func (r editor) removePlugin(setup agent.HookSetup) ([]*edit, error) {
	var edits []*edit
	isForeign := false
	for _, file := range slices.Sorted(maps.Keys(filesOf(setup))) {
		e, err := r.open(file)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(e.before, agent.PluginMark) {
			isForeign = isForeign || e.before != ""
			continue
		}
		if err := e.become(""); err != nil {
			return nil, err
		}
		e.ownsFolder = len(setup.Plugin.Beside) > 0
		edits = append(edits, e)
	}
	if enabler := setup.Plugin.Enabler; enabler != nil && !isForeign {
		e, err := r.rewrite(enabler.File, blankJSON, func(text string) (string, error) { return withoutEnabler(text, enabler) })
		return slices.Insert(edits, 0, e), err
	}
	return edits, nil
}

// filesOf returns a plugin's texts by path.
func filesOf(setup agent.HookSetup) map[string]string {
	texts := map[string]string{setup.File: setup.Plugin.Source}
	for name, text := range setup.Plugin.Beside {
		texts[paths.Join(paths.Parent(setup.File), name)] = text
	}
	return texts
}

func withEnabler(text string, enabler *agent.HookEnabler) (string, error) {
	d, _, err := findEnabler(text, enabler)
	if err == nil {
		err = d.AddMissing(enabler.Keys, enabler.Value)
	}
	return d.Text, err
}

func withoutEnabler(text string, enabler *agent.HookEnabler) (string, error) {
	d, lineage, err := findEnabler(text, enabler)
	if lineage != nil {
		err = d.prune(lineage)
	}
	return d.Text, err
}

// findEnabler returns the settings, and the nodes from their root down to the enabler if it is there.
func findEnabler(text string, enabler *agent.HookEnabler) (*document, []*jsonedit.Node, error) {
	d := &document{jsonedit.Document{JSON5: true}}
	if err := d.loadObject(text); err != nil {
		return d, nil, err
	}
	lineage := []*jsonedit.Node{d.Root}
	for _, key := range enabler.Keys {
		member := lineage[len(lineage)-1].Member(key)
		if member == nil {
			return d, nil, nil
		}
		lineage = append(lineage, member)
	}
	return d, lineage, nil
}
