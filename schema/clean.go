package schema

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Clean takes absolute paths and home folders out of every text of the
// envelope, and reports whether there were any. Of an absolute path only the
// last name stays, and a home becomes ~. Homes of the usual systems are known by
// their shape, and homes may name others.
//
// Collectors clean what they send and [Decode] what it reads, so a row has the
// same key whichever release sent it. A valid envelope stays valid.
func (e *Envelope) Clean(homes ...string) (changed bool) {
	c := cleaner{homes: homes}
	c.walk(reflect.ValueOf(e).Elem(), envelopeTexts())
	return c.changed
}

// textKind says what a field's slashes may mean.
type textKind uint8

const (
	plainText textKind = iota
	// relativeText has folders of its own, so src/home/page is nobody's home.
	relativeText
	repoText
)

// kindOf goes by a field's JSON key. A new field gets the strictest kind.
func kindOf(key string) textKind {
	switch key {
	case "cwd", "dir", "target", "winner", "loser", "intended_dir", "rival_dir", "instead_dir", "file", "branch":
		return relativeText
	case "repo":
		return repoText
	}
	return plainText
}

// textField is a field of a struct that may hold text.
type textField struct {
	index []int
	kind  textKind
	// inner is set for a struct, or a list of them.
	inner []textField
}

var envelopeTexts = sync.OnceValue(func() textField {
	return textField{inner: textFieldsOf(reflect.TypeFor[Envelope]())}
})

func textFieldsOf(t reflect.Type) (fields []textField) {
	for t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		inner := textFieldsOf(field.Type)
		if kind := field.Type.Kind(); kind == reflect.String || kind == reflect.Slice || inner != nil {
			fields = append(fields, textField{field.Index, kindOf(key), inner})
		}
	}
	return fields
}

type cleaner struct {
	homes   []string
	changed bool
}

func (c *cleaner) walk(value reflect.Value, field textField) {
	switch value.Kind() {
	case reflect.String:
		if !mayHoldPath(value.String()) {
			return
		}
		// Taking one path out may bring the halves of another together.
		for text := c.clean(value.String(), field.kind); text != value.String(); text = c.clean(text, field.kind) {
			value.SetString(text)
			c.changed = true
		}
	case reflect.Slice:
		for i := range value.Len() {
			c.walk(value.Index(i), field)
		}
	case reflect.Struct:
		for _, inner := range field.inner {
			c.walk(value.FieldByIndex(inner.index), inner)
		}
	}
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// absolutePath starts a text or follows a break in it, and runs to its end,
	// since names may hold spaces. A lone /word is a command's name.
	absolutePath = lazyPattern(`(?:^|[\s:=,;|"'(<\[/\x{FFFD}])((?:file:|[A-Za-z]:)[/\\].*|[/\\]+[^/\\]+[/\\].*)`)
	anyHome      = lazyPattern(`(?i)(^|[/\\])(?:(?:homes?|users|documents and settings)[/\\]+|~)[^/\\]+`)
	// clearHome can't be taken for folders of a project.
	clearHome = lazyPattern(`(?i)(?:(^|/)mnt/[a-z]/users/|\\(?:home|users)\\+|([-+@#*])/(?:home|users)/)[^/\\]+`)
	// flatHome is a path with dashes for its slashes, as agents name their folders.
	flatHome = lazyPattern(`(^|[/\\])(?:[A-Za-z]-|-mnt-[a-z]|-var)?-(?:home|Users)-[^/\\]+`)
	// joinedHome is a Windows path whose backslashes a POSIX shell has dropped.
	joinedHome = lazyPattern(`(?i)[^/]*(?:\b[a-z]:users|wsl(?:\$|\.localhost)[^/\\]*home)[^/\\]+`)
	// hostedRepo has an owner where a remote on a server's disk has folders.
	hostedRepo = lazyPattern(`^(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|git\.sr\.ht)/[^/\\]+/[^/\\]+$`)
)

// A text that holds none of pathMarks has nothing to clean. The other two lists gate their patterns.
var (
	flatHomeMarks   = []string{"-home-", "-Users-"}
	joinedHomeMarks = []string{":Users", ":users", "wsl"}
	pathMarks       = slices.Concat([]string{"/", `\`}, flatHomeMarks, joinedHomeMarks)
)

func holdsAny(text string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// clean never empties or lengthens a text.
func (c *cleaner) clean(text string, kind textKind) string {
	if holdsAny(text, flatHomeMarks) {
		text = flatHome().ReplaceAllString(text, "$1~")
	}
	if holdsAny(text, joinedHomeMarks) {
		text = joinedHome().ReplaceAllString(text, "~")
	}
	if !strings.ContainsAny(text, `/\`) {
		return text
	}

	// Keep only the last name of an absolute path, unless that is a user's.
	for _, home := range c.homes {
		text = withoutHome(text, home)
	}
	if mayHoldAbsolutePath(text) {
		if at := absolutePath().FindStringSubmatchIndex(text); at != nil {
			file := strings.TrimRight(anyHome().ReplaceAllString(text[at[2]:], "$1~"), `/\`)
			text = text[:at[2]] + cmp.Or(file[strings.LastIndexAny(file, `/\`)+1:], "~")
		}
	}

	// Find the homes in what is left.
	switch {
	case !mayHoldHome(text), kind == repoText && hostedRepo().MatchString(text):
		return text
	case kind == relativeText:
		return clearHome().ReplaceAllString(text, "$1$2~")
	}
	return anyHome().ReplaceAllString(text, "$1~")
}

// withoutHome puts /~ for a home. One at the top, such as /app, names nobody.
func withoutHome(text, home string) string {
	if strings.Count(home, "/") < 2 || !strings.Contains(text, home) {
		return text
	}
	if text == home {
		return "~"
	}
	return strings.TrimSuffix(strings.ReplaceAll(text+"/", home+"/", "/~/"), "/")
}

// mayHoldPath is holdsAny for pathMarks, in one pass, since it sees every name and id.
func mayHoldPath(text string) bool {
	for i := range len(text) {
		for _, mark := range pathMarksByStart[text[i]] {
			if strings.HasPrefix(text[i:], mark) {
				return true
			}
		}
	}
	return false
}

var pathMarksByStart = func() (table [256][]string) {
	for _, mark := range pathMarks {
		table[mark[0]] = append(table[mark[0]], mark)
	}
	return table
}()

// mayHoldAbsolutePath and mayHoldHome spare an ingester the patterns for nearly every text.
func mayHoldAbsolutePath(text string) bool {
	for i := range len(text) {
		if text[i] != '/' && text[i] != '\\' {
			continue
		}
		if i == 0 || text[i-1] != '~' && (text[i-1]|0x20 < 'a' || text[i-1]|0x20 > 'z') {
			return true
		}
	}
	return false
}

func mayHoldHome(text string) bool {
	lower := strings.ToLower(strings.TrimPrefix(text, "~/"))
	return strings.Contains(lower, "home") || strings.Contains(lower, "users") || strings.Contains(lower, "~") ||
		strings.Contains(lower, "documents and settings")
}
