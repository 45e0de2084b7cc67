package shell

import (
	"maps"
	"slices"
	"strings"
)

// An argument is a parameter's name, a value, or both as in -Path:x.
type argument struct {
	flag     string
	values   []object
	attached bool
}

// parameters are the arguments of a cmdlet, by their full names in lower case.
type parameters struct {
	named map[string][]object
	// rest are the values that no parameter took.
	rest []object
}

// commonValued lists the parameters with a value that any cmdlet may have.
const commonValued = "literalpath encoding erroraction warningaction errorvariable outvariable informationaction filter include exclude"

// bind matches arguments to a signature, "positional;valued;switches", each a
// list of names. An abbreviation means the first name that it fits.
//
// A fourth list holds switches that PowerShell learns of only from the path. It
// puts a value that follows one of them after the other positional values.
func bind(args []argument, signature string) parameters {
	positional, others, _ := strings.Cut(signature, ";")
	valued, switches, _ := strings.Cut(others, ";")
	switches, late, _ := strings.Cut(switches, ";")
	switches += " " + late
	names := strings.Fields(positional + " " + valued + " " + switches + " " + commonValued)
	p := parameters{named: map[string][]object{}}
	var unnamed, postponed [][]object
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.flag == "" && textOf(arg.values) == "--" {
			continue
		}
		if arg.flag == "" {
			unnamed = append(unnamed, arg.values)
			continue
		}
		name := parameterName(strings.ToLower(arg.flag[1:]), names)
		beforeValue := name != "" && !arg.attached && i+1 < len(args) && args[i+1].flag == ""
		if beforeValue && among(name, late) {
			i++
			postponed = append(postponed, args[i].values)
		} else if beforeValue && !among(name, switches) {
			i++
			arg = args[i]
		}
		if name == "literalpath" {
			p.named["path"] = arg.values
		}
		if !among(name, switches) || !arg.attached || !truthOf(arg.values).fails {
			p.named[name] = arg.values
		}
	}
	unnamed = append(unnamed, postponed...)
	for name := range strings.FieldsSeq(positional) {
		if !p.has(name) && len(unnamed) > 0 {
			p.named[name], unnamed = unnamed[0], unnamed[1:]
		}
	}
	p.rest = slices.Concat(unnamed...)
	return p
}

func parameterName(typed string, names []string) string {
	if slices.Contains(names, typed) {
		return typed
	}
	switch typed {
	case "lp", "pspath":
		return "literalpath"
	case "ea":
		return "erroraction"
	case "ov":
		return "outvariable"
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, typed) }); i >= 0 {
		return names[i]
	}
	return ""
}

func (p parameters) has(name string) bool {
	_, ok := p.named[name]
	return ok
}

func (p parameters) text(name string) string { return textOf(p.named[name]) }

func (w *psWalker) newCall() *call {
	return &call{trace: w.trace, place: w.place, streams: streams{out: new(stream), err: w.stderr}, vars: w.vars}
}

// onlyPresents reports whether a stage does no more with a listing than show it.
func onlyPresents(stage *node) bool {
	if stage.kind != nodeCommand || len(stage.kids) == 0 || len(stage.kids[0].kids) != 1 {
		return false
	}
	return among(cmdletName(stage.kids[0].kids[0].text), "select-object sort-object where-object measure-object format-table out-string out-null")
}

func (w *psWalker) pipe(stages []*node) (objects []object) {
	captured := w.captured
	defer func() { w.captured = captured }()
	lastUser := len(stages) - 1
	for lastUser > 0 && onlyPresents(stages[lastUser]) {
		lastUser--
	}
	for i, stage := range stages {
		w.captured = captured || i < lastUser
		objects = w.stage(stage, objects, i > 0)
	}
	return objects
}

func (w *psWalker) stage(n *node, input []object, piped bool) (out []object) {
	c, stderr := w.newCall(), w.stderr
	var words []*node
	redirected := false
	for _, kid := range n.kids {
		if kid.kind != nodeRedirect {
			words = append(words, kid)
		} else if len(kid.kids) > 0 {
			var target *stream
			if name := textOf(w.value(kid.kids[0])); name != "" && !strings.EqualFold(name, "nul") {
				target = c.create(w.expandHome(name))
			}
			if among(kid.text[:1], "2 *") {
				w.stderr = target
			}
			if among(kid.text[:1], "> 1 *") {
				c.out, redirected = target, true
			}
		}
	}
	w.status = w.status.and(c.status)
	if n.kind == nodeValue {
		out = w.eval(words[0])
	} else if len(words) > 0 {
		target, args := w.value(words[0]), w.arguments(words[1:])
		if block := w.blockOf(target); block != nil && n.text == "." {
			out = w.callBlock(block, args, input)
		} else {
			out = w.invoke(target, args, input, piped)
		}
	}
	if w.stderr = stderr; redirected {
		c.out.write(joinLines(textsOf(out)))
		return nil
	}
	return out
}

func (w *psWalker) arguments(words []*node) (args []argument) {
	for _, word := range words {
		if word.kind == nodeFlag {
			args = append(args, argument{word.text, slices.Concat(w.values(word.kids)...), len(word.kids) > 0})
			continue
		}
		values := w.value(word)
		if word.kind != nodeOperator || word.text != "splat" || len(values) != 1 || values[0].fields == nil {
			args = append(args, argument{values: values})
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(values[0].fields)) {
			args = append(args, argument{"-" + key, values[0].fields[key], true})
		}
	}
	return args
}

// blockOf returns the block or the function that target is, or nil.
func (w *psWalker) blockOf(target []object) *node {
	if function, ok := w.vars["function:"+strings.ToLower(textOf(target))]; ok {
		target = function.objects
	}
	if len(target) != 1 {
		return nil
	}
	return target[0].block
}

func (w *psWalker) invoke(target []object, args []argument, input []object, piped bool) []object {
	if block := w.blockOf(target); block != nil {
		defer w.enterScope()()
		return w.callBlock(block, args, input)
	}
	name := textOf(target)
	var argv []string
	for _, arg := range args {
		switch {
		case arg.attached:
			argv = append(argv, arg.flag+":"+textOf(arg.values))
		case arg.flag != "":
			argv = append(argv, arg.flag)
		default:
			argv = append(argv, textsOf(arg.values)...)
		}
	}
	c := &cmdletCall{call: w.newCall(), shell: w, input: input, piped: piped}
	defer func() { w.status = w.status.and(c.status) }()
	c.name = cmdletName(name)
	signature, run := lookupCmdlet(c.name)
	// Outside Windows some aliases are the programs of the same name.
	if run == nil || among(name, "rm cp mv") && slices.ContainsFunc(argv, func(s string) bool { return among(s, "-rf -fr -a") }) {
		return c.native(name, argv, args)
	}
	if w.note(name, argv); name != c.name {
		w.note(c.name, argv)
	}
	c.parameters, c.arguments = bind(args, signature), args
	if among(strings.ToLower(c.text("erroraction")), "silentlycontinue ignore 0") {
		c.err = nil
	}
	if c.has("whatif") {
		return nil
	}
	out := run(c)
	if among(strings.ToLower(c.text("erroraction")), "stop 1") {
		w.guard = w.guard.after(status{needs: c.status.needs}, true)
	}
	if c.has("outvariable") {
		w.setVariable(strings.ToLower(c.text("outvariable")), out)
	}
	return out
}

// native runs a program or a script.
func (c *cmdletCall) native(name string, argv []string, args []argument) []object {
	w := c.shell
	if i := slices.IndexFunc(args, func(a argument) bool { return len(a.values) == 1 && a.values[0].block != nil }); i >= 0 && among(windowsProgram(name), "pwsh powershell") {
		var out []object
		w.subshell(func() status { out = w.callBlock(args[i].values[0].block, nil, nil); return status{} })
		return out
	}
	if c.piped {
		c.in = streamOf(joinLines(textsOf(c.input)))
	}
	argv = slices.DeleteFunc(argv, func(arg string) bool { return arg == "--%" })
	for i, arg := range argv {
		if strings.HasPrefix(arg, "~") {
			argv[i] = w.expandHome(arg)
		}
	}
	out := c.out
	c.execWindows(w.expandHome(name), argv)
	if !w.captured {
		return texts(blur(out.held()))
	}
	return texts(lines(out.text())...)
}

func (w *psWalker) expandHome(name string) string {
	if name = slashed(name); name == "~" || strings.HasPrefix(name, "~/") {
		return orUnknown(w.env.Home) + name[1:]
	}
	return name
}
