package hookinstall

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/internal/agent"
)

// setAside opens the line of an empty list of hooks, which TOML doesn't let tables add to.
const setAside = "# Set aside by skilltail: "

// hookTables is TOML settings, as far as they concern hooks.
type hookTables struct {
	Hooks []map[string]any `toml:"hooks"`
}

// withTables is withEntries for TOML. All other bytes stay.
func withTables(text string, setup agent.HookSetup, isOurs func(command string) bool) (string, error) {
	original, err := decodeTables(text)
	if err != nil {
		return "", err
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	var missing []string
	for _, entry := range setup.Entries {
		table, err := encodeTable(entry.Value)
		if err != nil {
			return "", err
		}
		missing = append(missing, strings.ReplaceAll(table, "\n", newline))
	}

	// Keep each wanted table of ours once, and cut the others, from the last to the first.
	starts := append(sectionStarts(text), len(text))
	for i := len(starts) - 2; i >= 0; i-- {
		section := withoutLastComments(text[starts[i]:starts[i+1]])
		table := onlyTable(section)
		if command, _ := table["command"].(string); !isOurs(command) {
			continue
		}
		at := slices.IndexFunc(missing, func(wanted string) bool { return reflect.DeepEqual(onlyTable(wanted), table) })
		if at >= 0 {
			missing = slices.Delete(missing, at, at+1)
			continue
		}
		before, after := text[:starts[i]], text[starts[i]+len(section):]
		if before == "" {
			after = strings.TrimPrefix(strings.TrimPrefix(after, newline), newline)
		}
		text = strings.TrimSuffix(strings.TrimSuffix(before, newline), newline) + after
		starts[i] = min(starts[i], len(text)-len(after))
	}
	if len(missing) == 0 {
		return withListBack(text), nil
	}

	// Add the missing ones at the end, before any last line break.
	tables := strings.Join(missing, newline+newline)
	if text == "" {
		return tables + newline, nil
	}
	if len(original.Hooks) == 0 {
		text = withListAside(text)
	}
	body := strings.TrimSuffix(text, newline)
	text = body + newline + newline + tables + text[len(body):]
	if _, err := decodeTables(text); err != nil {
		return "", errors.New(`"hooks" is written as one list, and must be [[hooks]] tables for the guard to add its own`)
	}
	return text, nil
}

func decodeTables(text string) (settings hookTables, err error) {
	_, err = toml.Decode(text, &settings)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		err = fmt.Errorf("line %d: %s", syntax.Position.Line, syntax.Message)
	}
	return settings, err
}

// encodeTable returns a table with no last line break.
func encodeTable(value any) (string, error) {
	keys, err := toml.Marshal(value)
	return "[[hooks]]\n" + strings.TrimSpace(string(keys)), err
}

// onlyTable returns the keys of a section that is a [[hooks]] table, and else nil.
func onlyTable(section string) map[string]any {
	settings, _ := decodeTables(section)
	if len(settings.Hooks) != 1 || !strings.HasPrefix(strings.TrimSpace(section), "[[") {
		return nil
	}
	return settings.Hooks[0]
}

// sectionStarts returns 0, and the offset of each later line that opens a table. A
// bracket inside a string or a list opens none, as the text before it is not whole.
func sectionStarts(text string) []int {
	starts, offset := []int{0}, 0
	for line := range strings.Lines(text) {
		if offset > 0 && strings.HasPrefix(strings.TrimSpace(line), "[") {
			if _, err := toml.Decode(text[starts[len(starts)-1]:offset], new(map[string]any)); err == nil {
				starts = append(starts, offset)
			}
		}
		offset += len(line)
	}
	return starts
}

// withoutLastComments ends a section with its last key, as later comments are about what follows.
func withoutLastComments(section string) string {
	end, offset := 0, 0
	for line := range strings.Lines(section) {
		if words := strings.TrimSpace(line); words != "" && words[0] != '#' {
			end = offset + len(strings.TrimRight(line, "\r\n"))
		}
		offset += len(line)
	}
	return section[:end]
}

// withListAside makes a comment of "hooks = []".
func withListAside(text string) string {
	top := text[:append(sectionStarts(text), len(text))[1]]
	at := regexp.MustCompile(`(?m)^[ \t]*hooks[ \t]*=[ \t]*\[[ \t]*\]`).FindStringIndex(top)
	if at == nil || strings.HasPrefix(strings.TrimSpace(top), "[") {
		return text
	}
	return text[:at[0]] + setAside + text[at[0]:]
}

// withListBack undoes withListAside, unless a table of hooks is left.
func withListBack(text string) string {
	restored := strings.Replace(text, setAside, "", 1)
	if _, err := decodeTables(restored); err != nil {
		return text
	}
	return restored
}

// tableCommandsBeforeTools is commandsBeforeTools for TOML.
func tableCommandsBeforeTools(data []byte, setup agent.HookSetup) (commands []string, valid bool) {
	settings, err := decodeTables(string(data))
	for _, table := range settings.Hooks {
		event, _ := table["event"].(string)
		if command, ok := table["command"].(string); ok && slices.Contains(eventsBeforeTools(setup), event) {
			commands = append(commands, command)
		}
	}
	return commands, err == nil
}
