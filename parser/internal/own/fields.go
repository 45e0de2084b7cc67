package own

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// This file is schema/own-agent.v1.schema.json in Go, with causes that a person
// can act on. A test holds the two to the same answers.

// version is the format's.
const version = 1

// field is a key of a line, and what its value must be.
type field struct {
	key      string
	optional bool
	kind
}

// kind is a set of values. Wanted completes "must be".
type kind struct {
	accepts func(jsonl.Value) bool
	wanted  string
}

// The session's id leaves the machine as it is, so it can't hold an address, a path or a sentence.
var (
	sessionPattern = pattern(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)
	timePattern    = pattern(`^20[0-9]{2}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`)
	folderPattern  = pattern(`^(/|[A-Za-z]:[/\\]|\\\\)`)
)

func matches(p func() *regexp.Regexp) func(jsonl.Value) bool {
	return func(v jsonl.Value) bool { return p().MatchString(v.Str()) }
}

func oneOf(words ...string) kind {
	return kind{func(v jsonl.Value) bool { return slices.ContainsFunc(words, v.Is) }, "one of " + strings.Join(words, ", ")}
}

func isFilled(v jsonl.Value) bool { return v.IsString() && !v.Is("") }

func isTime(v jsonl.Value) bool { return timePattern().MatchString(v.Str()) && !v.Time().IsZero() }

func isNames(v jsonl.Value) bool {
	for item := range v.Items() {
		if !isFilled(item) {
			return false
		}
	}
	return v.IsArray()
}

// format holds the fields of every line, and those of each event.
type format struct {
	common []field
	events map[string][]field
}

func newFormat() format {
	text := kind{jsonl.Value.IsString, "a string"}
	filled := kind{isFilled, "a string that is not empty"}
	required := func(key string, k kind) field { return field{key: key, kind: k} }
	optional := func(key string, k kind) field { return field{key: key, kind: k, optional: true} }
	id := required("id", filled)
	return format{
		common: []field{
			required("session", kind{matches(sessionPattern), "1 to 128 letters, digits and . _ : -, and start with a letter or a digit"}),
			required("time", kind{isTime, "a time with its zone, such as 2026-12-01T09:00:00Z"}),
			required("cwd", kind{matches(folderPattern), "an absolute path"}),
			required("event", oneOf("session", "prompt", "offer", "load", "read", "shell", "result", "reply")),
			optional("subagent", text),
		},
		events: map[string][]field{
			"session": {optional("model", text), optional("agent_version", text), optional("branch", text)},
			"prompt":  {required("text", text)},
			"offer":   {required("skills", kind{isNames, "a list of skills' names"})},
			"load":    {id, required("name", filled), optional("dir", text), optional("via", oneOf("tool", "user", "preload"))},
			"read":    {id, required("path", filled)},
			"shell":   {id, required("command", text), optional("dialect", oneOf("posix", "powershell", "cmd"))},
			"result":  {id, required("status", oneOf("ok", "error", "denied")), required("output", text)},
			"reply":   {required("text", text)},
		},
	}
}

// fault returns what is wrong with a line of the named agent, or "". It quotes no text of the line.
func (f format) fault(record jsonl.Value, name string) string {
	// The version comes first, since another one may have other fields.
	stated, err := strconv.ParseFloat(string(record.Get("skilltail").Raw()), 64)
	switch {
	case err != nil:
		return fmt.Sprintf(`"skilltail" must be the format's version, the number %d`, version)
	case stated != version:
		return fmt.Sprintf("the line is in version %g of the format, and this release reads version %d; write that, or upgrade skilltail",
			stated, version)
	case !record.Get("agent").Is(name):
		return fmt.Sprintf(`"agent" must be %q, whose transcript this is; give each agent a folder of its own`, name)
	}
	if cause := firstFault(record, f.common); cause != "" {
		return cause
	}
	return firstFault(record, f.events[record.Get("event").Str()])
}

func firstFault(record jsonl.Value, fields []field) string {
	for _, f := range fields {
		value := record.Get(f.key)
		switch {
		case !value.Exists() && !f.optional:
			return fmt.Sprintf("%q is missing; it must be %s", f.key, f.wanted)
		case value.Exists() && !f.accepts(value):
			return fmt.Sprintf("%q must be %s", f.key, f.wanted)
		}
	}
	return ""
}
