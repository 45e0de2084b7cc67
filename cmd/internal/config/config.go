// Package config reads the commands' SKILLTAIL_ variables and the collector's
// config file, and holds the collector's rules for repositories.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const maxBytes = 1 << 20

// setting is a flag that a variable or the file can set too.
type setting struct {
	flag string
	// list is set where there may be several values, and path where they name files.
	list, path bool
}

func settings() []setting {
	return []setting{
		{flag: "nats"}, {flag: "creds", path: true}, {flag: "nats-ca", path: true},
		{flag: "team"}, {flag: "machine"}, {flag: "include", list: true}, {flag: "exclude", list: true}, {flag: "since"},
		{flag: "policy", path: true}, {flag: "hook-log", list: true, path: true},
		{flag: "data", path: true}, {flag: "root", path: true}, {flag: "home"},
		{flag: "listen"}, {flag: "token-file", path: true}, {flag: "outbox-bytes"}, {flag: "poll"},
	}
}

func (s setting) key() string { return strings.ReplaceAll(s.flag, "-", "_") }

// isNamed takes keys in any letter case, and a list's in the plural.
func (s setting) isNamed(key string) bool {
	typed := normalKey(key)
	return typed == s.key() || s.list && typed == s.key()+"s"
}

func normalKey(typed string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
}

// File is a parsed config file.
type File struct {
	// Name is absolute. Found is false if the default file does not exist.
	Name  string
	Found bool

	text   []byte
	values map[string][]*yaml.Node
	// agents holds the value of each "agents" key.
	agents []*yaml.Node
}

// Load reads the named file, else SKILLTAIL_CONFIG's, else the one in the
// user's config folder. Only the last may be missing.
func Load(name string) (*File, error) {
	name = cmp.Or(name, Variable("config"))
	optional := name == ""
	if optional {
		dir, err := os.UserConfigDir()
		if err != nil {
			return &File{Name: "config.yaml"}, nil //nolint:nilerr // a container may have no home
		}
		name = filepath.Join(dir, "skilltail", "config.yaml")
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	file := &File{Name: name, values: map[string][]*yaml.Node{}}
	data, err := disk.ReadLocal(name, maxBytes)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return nil, fault.Fault{File: name, Cause: "the config file can't be read: " + disk.Cause(err).Error()}
	}
	file.Found = true
	file.text = disk.PlainText(data)
	return file, file.parse(file.text)
}

// LoadOrNew is Load for a command that writes the file, so that any may be missing.
func LoadOrNew(name string) (*File, error) {
	name = cmp.Or(name, Variable("config"))
	if _, err := os.Stat(name); name != "" && errors.Is(err, fs.ErrNotExist) {
		name, err = filepath.Abs(name)
		return &File{Name: name}, err
	}
	if _, err := os.UserConfigDir(); name == "" && err != nil {
		return nil, fmt.Errorf("no folder for the config file: %w; pass --config FILE", err)
	}
	return Load(name)
}

func (f *File) fail(node *yaml.Node, format string, args ...any) error {
	return fault.Fault{File: f.Name, Line: node.Line, Cause: fmt.Sprintf(format, args...)}
}

func (f *File) parse(text []byte) error {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&first)
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
		if where, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(where, "line ") {
			line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
			cause = rest
		}
		cause = "not valid YAML: " + safetext.Cut(cause, 160) + "; indent with spaces, and put patterns in single quotes"
		return fault.Fault{File: f.Name, Line: line, Cause: cause}
	case len(second.Content) > 0 && second.Content[0].Tag != "!!null":
		return f.fail(&second, "a second YAML document starts here; remove the --- line")
	case len(first.Content) == 0 || first.Content[0].Tag == "!!null":
		return nil
	case first.Content[0].Kind != yaml.MappingNode:
		return f.fail(first.Content[0], `write keys and values, with a space after the colon, such as "team: payments"`)
	}
	// The keys after a bad one are read too, for Policy.
	var firstFault error
	for pair := range slices.Chunk(first.Content[0].Content, 2) {
		firstFault = cmp.Or(firstFault, f.add(pair[0], pair[1]))
	}
	return firstFault
}

// add takes a single value in place of a list.
func (f *File) add(key, value *yaml.Node) error {
	if agentsSetting.isNamed(key.Value) {
		f.agents = append(f.agents, value)
		return nil
	}
	all := settings()
	i := slices.IndexFunc(all, func(s setting) bool { return s.isNamed(key.Value) })
	if i < 0 {
		var keys []string
		for _, s := range append(all, agentsSetting) {
			keys = append(keys, s.key())
		}
		// With no space after its colon, a key runs on into a value that may be secret.
		shown, _, _ := strings.Cut(key.Value, ":")
		return f.fail(key, "unknown key %q; the keys are %s", safetext.Cut(shown, 80), strings.Join(keys, ", "))
	}
	s := all[i]
	if _, twice := f.values[s.flag]; twice {
		return f.fail(key, "%s is given twice; keep one", s.key())
	}
	items := []*yaml.Node{value}
	if value.Tag == "!!null" {
		items = nil
	} else if value.Kind == yaml.SequenceNode && (s.list || s.flag == "nats") {
		items = value.Content
	}
	for _, item := range items {
		if err := f.checkPlain(s.key(), item); err != nil {
			return err
		}
	}
	if s.flag == "nats" && len(items) > 1 {
		for _, item := range items[1:] {
			items[0].Value += "," + item.Value
		}
		items = items[:1]
	}
	f.values[s.flag] = items
	return nil
}

func (f *File) checkPlain(key string, item *yaml.Node) error {
	switch {
	case item.Kind != yaml.ScalarNode || item.Tag == "!!null":
		return f.fail(item, "%s must be plain text; put it in single quotes if it holds [ ] { } * ~ or :", key)
	case strings.IndexAny(item.Value, "“”‘’„«") == 0:
		return f.fail(item, "%s starts with a typographic quote; use a straight one", key)
	}
	return nil
}

// Apply sets each flag that the command line left alone from its variable, or
// else from the file. Settings that the command has no flag for are passed over.
func (f *File) Apply(flags *pflag.FlagSet) error {
	for _, s := range settings() {
		flag := flags.Lookup(s.flag)
		if flag == nil || flag.Changed {
			continue
		}
		if Variable(s.flag) != "" {
			if err := s.applyVariable(flag); err != nil {
				return err
			}
			continue
		}
		for _, node := range f.values[s.flag] {
			value := node.Value
			if s.path {
				value = f.resolve(value)
			}
			if err := set(flag, value); err != nil {
				return f.fail(node, "%s: %v", s.key(), err)
			}
		}
	}
	return nil
}

func set(flag *pflag.Flag, value string) error {
	value = strings.TrimSpace(value)
	if flag.Value.Type() == "bool" {
		words := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
		value = cmp.Or(words[strings.ToLower(value)], value)
	}
	err := flag.Value.Set(value)
	if _, ok := errors.AsType[*strconv.NumError](err); ok && flag.Value.Type() == "bool" {
		return errors.New("write true or false")
	} else if ok {
		return errors.New("write a whole number")
	}
	return err
}

// resolve starts a relative path at the file's folder, since a service has no
// working folder to speak of.
func (f *File) resolve(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return filepath.Join(home, path[2:])
	}
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return path
	}
	return filepath.Join(filepath.Dir(f.Name), path)
}

// Typed returns the values of the flags that were typed, in a form that means the
// same from any working folder.
func Typed(flags *pflag.FlagSet) map[string][]string {
	typed := map[string][]string{}
	for _, s := range settings() {
		flag := flags.Lookup(s.flag)
		if flag == nil || !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if abs, err := filepath.Abs(value); s.path && value != "" && err == nil {
				value = abs
			}
			typed[s.flag] = append(typed[s.flag], value)
		}
	}
	return typed
}

// Arguments returns Typed as a command line.
func Arguments(flags *pflag.FlagSet) (arguments []string) {
	typed := Typed(flags)
	for _, s := range settings() {
		for _, value := range typed[s.flag] {
			arguments = append(arguments, "--"+s.flag+"="+value)
		}
	}
	return arguments
}
