package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxBraces is the most opening braces in a word that is still expanded.
const maxBraces = 16

// A fieldList gathers the fields that words expand to.
type fieldList struct {
	fields  []string
	current []byte
	started bool
	// split is set where unquoted expansions break at white space.
	split bool
}

func (f *fieldList) add(text string) { f.current, f.started = append(f.current, text...), true }

func (f *fieldList) end() {
	if f.started {
		f.fields = append(f.fields, string(f.current))
	}
	f.current, f.started = f.current[:0], false
}

func (f *fieldList) addExpansion(values []string, quoted bool) {
	for i, value := range values {
		if i > 0 && f.split {
			f.end()
		} else if i > 0 {
			f.add(" ")
		}
		if quoted {
			f.add(value)
			continue
		}
		for value = asGlob(value); value != ""; {
			end := strings.IndexAny(value, " \t\n")
			if end < 0 || !f.split {
				f.add(value)
				break
			}
			if end > 0 {
				f.add(value[:end])
			}
			f.end()
			value = value[end+1:]
		}
	}
}

// fields expands words into arguments. Globs are left for whoever needs them.
func (w *walker) fields(words []*syntax.Word) []string {
	f := fieldList{split: true, fields: make([]string, 0, len(words))}
	for _, word := range words {
		if text, ok := plainText(word); ok {
			w.spend(len(text))
			f.fields = append(f.fields, text)
			continue
		}
		if !hasBraces(word) {
			w.parts(&f, word.Parts, false)
			f.end()
			continue
		}
		braced := &syntax.Word{Parts: slices.Clone(word.Parts)}
		syntax.SplitBraces(braced)
		count := 0
		for one, err := range expand.BracesSeq(nil, braced) {
			if count++; err != nil || count > maxWords || !w.spend(64*len(one.Parts)) {
				w.fail(errTooComplex)
				break
			}
			w.parts(&f, one.Parts, false)
			f.end()
		}
	}
	return f.fields
}

// plainText returns a word that expands to itself.
func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, part.Value != "" && plainBytes(part.Value) == len(part.Value)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	}
	return "", false
}

func hasBraces(word *syntax.Word) bool {
	count := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	return 0 < count && count <= maxBraces
}

// pattern expands a word to one string, in which unquoted wildcards stay active.
func (w *walker) pattern(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var f fieldList
	w.parts(&f, word.Parts, false)
	return w.bounded(string(f.current))
}

// word expands a word to one literal string.
func (w *walker) word(word *syntax.Word) string { return asLiteral(w.pattern(word)) }

func (w *walker) bounded(value string) string {
	if len(value) > maxValueBytes {
		w.fail(errTooComplex)
		return blur(value)
	}
	return value
}

func (w *walker) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	var f fieldList
	w.parts(&f, r.Hdoc.Parts, true)
	return string(f.current)
}

func (w *walker) parts(f *fieldList, parts []syntax.WordPart, quoted bool) {
	for i, part := range parts {
		before := len(f.current)
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			switch {
			case i > 0 || quoted:
			case text == "~" || strings.HasPrefix(text, "~/"):
				f.add(w.lookup("HOME")[0])
				text = text[1:]
			case strings.HasPrefix(text, "~+"):
				f.add(orUnknown(w.cwd))
				text = text[2:]
			case strings.HasPrefix(text, "~"):
				f.add(unknown)
			}
			if text != "" {
				f.add(unescape(text, quoted))
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				f.add(interpretEscapes(part.Value))
			} else {
				f.add(part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				f.add("")
			}
			w.parts(f, part.Parts, true)
		case *syntax.ParamExp:
			f.addExpansion(w.affordable(w.parameter(part)), quoted)
		case *syntax.CmdSubst:
			text := strings.TrimRight(w.capture(part.Stmts).text(), "\n")
			f.addExpansion(w.affordable([]string{text}), quoted)
		case *syntax.ProcSubst:
			pipe := w.capture(part.Stmts)
			name := "/dev/fd/" + strconv.Itoa(63+len(w.files))
			w.keep(name, pipe)
			f.add(name)
		default:
			f.add(unknown)
		}
		w.spend(max(0, len(f.current)-before))
	}
}

func (w *walker) affordable(values []string) []string {
	for _, value := range values {
		if !w.spend(16 + len(value)) {
			return []string{unknown}
		}
	}
	return values
}

func (w *walker) capture(stmts []*syntax.Stmt) *stream {
	out, stderr := new(stream), w.stderr
	w.substituted = w.subshell(func() status {
		if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
			io := streams{err: stderr}
			result := w.redirect(stmts[0].Redirs, &io)
			out.write(io.in.text())
			return result
		}
		return w.list(stmts, streams{out: out, err: stderr})
	})
	w.stderr = stderr
	return out
}

// unescape removes a literal's backslashes, and activates its unquoted wildcards.
func unescape(text string, quoted bool) string {
	var b strings.Builder
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if !quoted {
			plain = asGlob(plain)
		}
		if !found && b.Len() == 0 {
			return plain
		}
		b.WriteString(plain)
		if rest == "" {
			return b.String()
		}
		if quoted && !strings.ContainsRune("$`\"\\", rune(rest[0])) {
			b.WriteByte('\\')
		}
		b.WriteByte(rest[0])
		text = rest[1:]
	}
}

// lookup returns a parameter's values. One that the command didn't set is
// unknown, since the environment isn't recorded.
func (w *walker) lookup(name string) []string {
	if v, ok := w.vars[name]; ok && (len(v.values) > 0 || name != "HOME") {
		return v.values
	}
	value := ""
	switch name {
	case "@", "*":
		return w.positional()
	case "HOME", "USERPROFILE":
		value = w.env.Home
	case "PWD":
		value = w.cwd
	case "OLDPWD":
		value = w.previous
	default:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && len(w.args) > 0 {
			return w.args[min(i, len(w.args)):min(i+1, len(w.args))]
		}
	}
	return []string{orUnknown(value)}
}

func orUnknown(value string) string {
	if value == "" {
		return unknown
	}
	return value
}

func (w *walker) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl || p.Length || len(p.Modifiers) > 0 || !w.enter() {
		return []string{unknown}
	}
	defer w.leave()
	name := p.Param.Value
	values := w.lookup(name)
	index, _ := p.Index.(*syntax.Word)
	if all := name == "@" || name == "*" || index != nil && among(index.Lit(), "@ *"); !all {
		i, ok := 0, true
		if p.Index != nil {
			i, ok = w.number(p.Index)
		}
		if index != nil && !ok {
			if v, found := w.vars[name+"["+w.word(index)]; found {
				values, i, ok = v.values, 0, true
			}
		}
		if i < 0 {
			i += len(values)
		}
		switch {
		case !ok:
			values = []string{unknown}
		case i < 0 || i >= len(values):
			values = []string{""}
		default:
			values = values[i : i+1]
		}
	}
	if p.Exp != nil && strings.ContainsAny(p.Exp.Op.String(), "-=+?") {
		return w.withDefault(name, values, p.Exp)
	}
	if p.Exp == nil && p.Repl == nil && p.Slice == nil {
		return values
	}
	edited := make([]string, len(values))
	for i, value := range values {
		edited[i] = w.edit(p, value)
	}
	return edited
}

// withDefault handles ${x:-y} and its kin. A variable that the command didn't
// set is taken to be unset, as in ${CODEX_HOME:-$HOME/.codex}.
func (w *walker) withDefault(name string, values []string, e *syntax.Expansion) []string {
	op := e.Op.String()
	_, assigned := w.vars[name]
	unset := len(values) == 0 || values[0] == "" || values[0] == unknown && !assigned
	if strings.HasSuffix(op, "?") || unset == strings.HasSuffix(op, "+") {
		return values
	}
	value := w.word(e.Word)
	if strings.HasSuffix(op, "=") {
		w.set(name, value)
	}
	return []string{value}
}

// edit handles trimming and replacement.
func (w *walker) edit(p *syntax.ParamExp, value string) string {
	if !known(value) || p.Slice != nil || !w.spend(len(value)) {
		return blur(value)
	}
	if p.Repl != nil {
		old, with, count := w.pattern(p.Repl.Orig), w.word(p.Repl.With), 1
		if p.Repl.All {
			count = -1
		}
		if old == "" || !known(old) || isGlob(old) || strings.IndexAny(old, "#%") == 0 || !w.spend(strings.Count(value, old)*len(with)) {
			return unknown
		}
		return strings.Replace(value, old, with, count)
	}
	op, pattern := p.Exp.Op.String(), w.pattern(p.Exp.Word)
	if !among(op, "# ## % %%") || !known(pattern) {
		return unknown
	}
	for i := 0; i <= len(value) && w.spend(1); i++ {
		size := i
		if len(op) == 2 {
			size = len(value) - i
		}
		cut, rest := value[:size], value[size:]
		if op[0] == '%' {
			cut, rest = value[len(value)-size:], value[:len(value)-size]
		}
		if w.match(pattern, cut) {
			return rest
		}
	}
	return value
}
