package shell

import (
	"slices"
	"strconv"
	"strings"
)

// An object is a value of PowerShell. Most are just text.
type object struct {
	text string
	kind objectKind
	// inList tells the only item of a list from a string, to which + appends text.
	inList bool
	// unordered is set for the items of a list whose order can't be told.
	unordered bool
	// fields are a table's values, by their keys in lower case.
	fields map[string][]object
	// keys are a table's keys as they were written.
	keys  []object
	block *node
	// truth is the outcome of the test that made the object.
	truth *status
}

type objectKind uint8

const (
	textObject objectKind = iota
	// The text of a file or a folder is its full path.
	fileObject
	folderObject
	typeObject
	// A match is what Select-String finds in a file. It is shown as NAME:NUMBER:LINE.
	matchObject
)

func texts(list ...string) []object {
	objects := make([]object, len(list))
	for i, text := range list {
		objects[i].text = text
	}
	return objects
}

func textsOf(objects []object) []string {
	list := make([]string, len(objects))
	for i, o := range objects {
		list[i] = o.text
	}
	return list
}

func textOf(objects []object) string { return strings.Join(textsOf(objects), " ") }

// blurred is some unknown value made of objects.
func blurred(objects []object) []object { return texts(blur(textOf(objects))) }

func tested(s status) []object { return []object{{text: unknown, truth: &s}} }

func truthOf(objects []object) status {
	switch {
	case len(objects) == 0:
		return certainly(false)
	case objects[0].truth != nil:
		return *objects[0].truth
	case !known(objects[0].text):
		return status{opaque: true}
	}
	return certainly(objects[0].text != "")
}

// A psWalker follows PowerShell through a script. Its variables share the
// scope with the environment's, under names that start with $.
type psWalker struct {
	*walker
	// host is the terminal, which Write-Host reaches from within any pipeline.
	host *stream
	// status is that of the current statement so far.
	status status
	// captured is set where output is kept, and not just shown.
	captured bool
	// processDir is what .NET takes paths to be relative to. Set-Location leaves it alone.
	processDir string
	// hidden holds, within a function or a called block, the outer values of the variables that it has set.
	hidden map[string]*variable
}

// windowsShell returns the state of a PowerShell or cmd that c starts, and a
// function to call when that ends.
func (c *call) windowsShell() (*walker, func()) {
	guard, backslashes := c.guard, c.backslashes
	c.backslashes = true
	w := &walker{trace: c.trace, scope: scope{place: c.place}, stderr: c.err}
	c.export(w, strings.ToUpper)
	return w, func() { c.guard, c.backslashes = guard, backslashes }
}

// powerShellScript walks source in a new PowerShell.
func (c *call) powerShellScript(source string) {
	if c.runContent(source) {
		return
	}
	shell, end := c.windowsShell()
	defer end()
	w := &psWalker{walker: shell, host: c.out, processDir: c.cwd}
	out := w.source(source)
	// Where one search of one file is all that prints, any output is that file's, even with its names cut off.
	isAlone := len(out) == 1 && c.out != nil && len(c.out.chunks) == 0
	for _, o := range out {
		if o.kind == matchObject && !isAlone {
			for _, i := range c.sources(o.text) {
				c.accesses[i].Named = c.accesses[i].Op == Search
			}
		}
	}
	c.out.write(joinLines(textsOf(out)))
	c.status = w.status
}

func (w *psWalker) source(source string) []object {
	if !w.spend(16 * len(source)) {
		return nil
	}
	p := psParser{scanner{source: source}}
	out := w.statements(p.statements(nodeList, "").kids)
	if p.err != nil {
		w.fail(p.err)
		w.status = status{opaque: true}
	}
	return out
}

func (w *psWalker) statements(list []*node) []object {
	var out []object
	var result status
	outer := w.status
	for _, stmt := range list {
		if w.jump != "" {
			break
		}
		w.status = status{}
		out = append(out, w.eval(stmt)...)
		if !w.errexit || len(w.status.needs) == 0 {
			result = w.status
			continue
		}
		result = result.and(w.status)
		w.guard = w.guard.after(status{needs: w.status.needs}, true)
	}
	w.status = outer.and(result)
	return out
}

// value evaluates n for a use other than being shown.
func (w *psWalker) value(n *node) []object {
	outer := w.captured
	w.captured = true
	defer func() { w.captured = outer }()
	return w.eval(n)
}

func (w *psWalker) eval(n *node) []object {
	if n.kind > nodeVariable {
		if !w.enter() {
			return nil
		}
		defer w.leave()
	}
	out := w.evalKind(n)
	for _, o := range out {
		if !w.spend(16 + len(o.text)) {
			return blurred(out)
		}
	}
	return out
}

func (w *psWalker) evalKind(n *node) []object {
	switch n.kind {
	case nodeString:
		return texts(n.text)
	case nodeWord, nodeTemplate:
		var b strings.Builder
		for _, part := range n.kids {
			b.WriteString(textOf(w.value(part)))
		}
		return texts(w.bounded(b.String()))
	case nodeVariable:
		return w.variable(n.text)
	case nodeList:
		return w.statements(n.kids)
	case nodeBlock:
		return []object{{text: unknown, block: n}}
	case nodeArray:
		return slices.Concat(w.values(n.kids)...)
	case nodeAssign:
		w.assignTo(n.kids[0], n.text, w.value(n.kids[1]))
		return nil
	case nodeChain:
		return w.andOr(n.kids)
	case nodePipeline:
		return w.pipe(n.kids)
	case nodeKeyword:
		return w.keyword(n)
	}
	return w.expression(n)
}

func (w *psWalker) values(nodes []*node) [][]object {
	values := make([][]object, len(nodes))
	for i, n := range nodes {
		values[i] = w.value(n)
	}
	return values
}

func (w *psWalker) variable(name string) []object {
	if key, ok := strings.CutPrefix(name, "env:"); ok {
		return texts(w.environment(key))
	}
	if v, ok := w.vars["$"+name]; ok {
		return slices.Clip(v.objects)
	}
	switch name {
	case "null":
		return nil
	case "true", "false":
		return tested(certainly(name == "true"))
	case "home":
		return texts(orUnknown(w.env.Home))
	case "pwd":
		return []object{{text: orUnknown(w.cwd), kind: folderObject}}
	}
	return texts(unknown)
}

func (w *psWalker) setVariable(name string, value []object) {
	if key, ok := strings.CutPrefix(name, "env:"); ok {
		w.setEnvironment(key, textOf(value))
	} else if name == "erroractionpreference" {
		w.errexit = strings.EqualFold(textOf(value), "stop")
	} else if name != "null" {
		w.hide("$" + name)
		w.store("$"+name, variable{objects: value})
	}
}

// hide keeps a variable's outer value, or nil if it has none, for when the scope ends.
func (w *psWalker) hide(key string) {
	if _, done := w.hidden[key]; done || w.hidden == nil {
		return
	}
	w.hidden[key] = nil
	if outer, ok := w.vars[key]; ok {
		w.hidden[key] = &outer
	}
}

// enterScope makes assignments local, until the function that it returns is called.
func (w *psWalker) enterScope() func() {
	outer := w.hidden
	w.hidden = map[string]*variable{}
	return func() {
		for key, v := range w.hidden {
			if v == nil {
				delete(w.vars, key)
			} else {
				w.store(key, *v)
			}
		}
		w.hidden = outer
	}
}

// uncast returns what a cast such as [string]$x applies to.
func uncast(n *node) *node {
	for n.kind == nodeType && len(n.kids) > 0 {
		n = n.kids[0]
	}
	return n
}

func (w *psWalker) assignTo(target *node, operator string, value []object) {
	target = uncast(target)
	if hidden := w.hidden; target.kind == nodeVariable && len(target.kids) > 0 {
		w.hidden = nil // $script:x outlasts the function
		defer func() { w.hidden = hidden }()
	}
	switch {
	case target.kind == nodeArray:
		for i, one := range target.kids {
			w.assignTo(one, operator, value[min(i, len(value)):min(i+1, len(value))])
		}
	case target.kind == nodeMember && target.text == "currentdirectory":
		w.processDir = resolve(w.processDir, slashed(textOf(value)))
	case target.kind != nodeVariable:
	case operator == "+=":
		w.setVariable(target.text, w.add(w.eval(target), value))
	default:
		w.setVariable(target.text, value)
	}
}

// when walks body only if cond has the given outcome.
func (w *psWalker) when(cond status, outcome bool, body *node) (out []object) {
	outer := w.status
	w.status = outer.and(w.branch(cond, outcome, func() status {
		w.status = status{}
		out = w.eval(body)
		return w.status
	}))
	if cond.fails == outcome && (cond.fails || cond.succeeds()) {
		return nil
	}
	return out
}

func (w *psWalker) andOr(chain []*node) []object {
	out := w.eval(chain[0])
	for i := 1; i < len(chain) && w.jump == ""; i += 2 {
		before, and := w.status, chain[i].text == "&&"
		w.status = status{}
		if out = append(out, w.when(before, and, chain[i+1])...); and {
			w.status = before.and(w.status)
		} else {
			w.status = before.or(w.status)
		}
	}
	return out
}

func (w *psWalker) keyword(n *node) (out []object) {
	switch n.text {
	case "if":
		cond := truthOf(w.value(n.kids[0]))
		w.status = status{}
		out = w.when(cond, true, n.kids[1])
		if len(n.kids) < 3 || w.jump != "" {
			return out
		}
		first := w.status
		other := w.when(cond, false, n.kids[2])
		if !cond.fails {
			w.status = first // a failure is no sign that the second branch ran
		}
		switch {
		case len(cond.tested) == 0 || !known(textOf(out)+textOf(other)):
			return append(out, other...)
		case !w.likely(cond):
			return other // a choice between two names, which the disk decides
		}
	case "process":
		input := texts(unknown)
		if piped, ok := w.vars["$input"]; ok {
			input = piped.objects
		}
		return w.loop("_", input, func() []object { return w.callBlock(n.kids[0], nil, nil) })
	case "foreach":
		return w.loop(n.kids[0].text, w.value(n.kids[1]), func() []object { return w.eval(n.kids[2]) })
	case "for", "while":
		name, turns := w.counter(n.kids[0].kids)
		w.value(n.kids[0])
		return w.loop(name, turns, func() []object { return w.eval(n.kids[1]) })
	case "switch":
		return w.switchOn(n)
	case "do":
		return w.loop("null", texts(unknown), func() []object { return w.eval(n.kids[0]) })
	case "try":
		return w.try(n)
	case "function", "filter":
		w.store("function:"+strings.ToLower(n.kids[0].text), variable{objects: w.eval(n.kids[1])})
	case "param":
	default:
		out, w.jump = slices.Concat(w.values(n.kids)...), n.text
	}
	return out
}

// counter returns the variable and the values of a loop that is headed
// `$i = 0; $i -lt $list.Count; $i++`. Any other loop is walked once.
func (w *psWalker) counter(head []*node) (name string, turns []object) {
	if len(head) != 3 {
		return "null", texts(unknown)
	}
	start, test, step := head[0], bare(head[1]), bare(head[2])
	counts := start.kind == nodeAssign && bare(start.kids[1]).text == "0" && step.kind == nodeAssign && step.text == "++" &&
		test.kind == nodeOperator && test.text == "-lt" && test.kids[1].kind == nodeMember && among(test.kids[1].text, "count length")
	if !counts {
		return "null", texts(unknown)
	}
	list := w.variable(test.kids[1].kids[0].text)
	if !known(textOf(list)) {
		return "null", texts(unknown)
	}
	for i := range list {
		turns = append(turns, object{text: strconv.Itoa(i)})
	}
	return uncast(start.kids[0]).text, turns
}

// bare returns the expression that is all of a statement, or else the statement.
func bare(n *node) *node {
	for (n.kind == nodePipeline || n.kind == nodeValue) && len(n.kids) == 1 {
		n = n.kids[0]
	}
	return n
}

// switchOn walks the clauses that each value may fit.
func (w *psWalker) switchOn(n *node) []object {
	op, values := n.kids[0].text, w.value(n.kids[1])
	defer w.setVariable("_", w.variable("_"))
	return w.loop("_", values, func() (out []object) {
		value, matched := w.variable("_"), certainly(false)
		w.mayDrop(textOf(value))
		for clauses := n.kids[2:]; len(clauses) > 1 && w.jump == ""; clauses = clauses[2:] {
			var fits status
			switch label := w.value(clauses[0]); {
			case blockIn(label) != nil:
				fits = truthOf(w.callBlock(blockIn(label), nil, nil))
			case clauses[0].kind == nodeWord && strings.EqualFold(textOf(label), "default"):
				fits = matched.not()
			default:
				fits = w.compare(op, textOf(value), label)
			}
			matched = matched.or(fits)
			out = append(out, w.when(fits, true, clauses[1])...)
		}
		return out
	})
}

func (w *psWalker) try(n *node) []object {
	guard, stderr := w.guard, w.stderr
	if len(n.kids) > 1 && n.kids[1].text == "catch" {
		w.stderr = nil // an error that is caught is not shown
	}
	out := w.eval(n.kids[0])
	w.stderr = stderr
	if w.guard = guard; w.jump == "throw" {
		w.jump = ""
	}
	for _, clause := range n.kids[1:] {
		if clause.text == "catch" {
			cond := status{needs: w.status.needs, opaque: true}
			w.status = status{}
			out = append(out, w.when(cond, false, clause.kids[0])...)
		} else {
			out = append(out, w.eval(clause.kids[0])...)
		}
	}
	return out
}

// loop walks body with each item in a variable.
func (w *psWalker) loop(name string, items []object, body func() []object) (out []object) {
	outer, guard := w.status, w.guard
	for _, item := range items {
		item.inList = false
		w.setVariable(name, []object{item})
		w.status = status{}
		out = append(out, body()...)
		jump := w.jump
		if w.guard = guard; among(jump, "break continue") {
			w.jump = ""
		}
		if jump != "" && jump != "continue" || !w.spend(16) {
			break
		}
	}
	w.status = outer.and(w.status)
	return out
}

// each calls a block with each item as $_.
func (w *psWalker) each(items []object, block *node) []object {
	defer w.setVariable("_", w.variable("_"))
	return w.loop("_", items, func() []object { return w.callBlock(block, nil, nil) })
}

// where keeps the items that may pass a block's test.
func (w *psWalker) where(items []object, block *node) []object {
	return slices.DeleteFunc(slices.Clone(items), func(item object) bool {
		truth := truthOf(w.each([]object{item}, block))
		return truth.fails || len(truth.tested) > 0 && !w.likely(truth)
	})
}

func (w *psWalker) callBlock(block *node, args []argument, input []object) []object {
	if len(args) > 0 {
		w.setVariable("args", bind(args, "").rest)
	}
	if len(input) > 0 {
		w.setVariable("input", input)
	}
	if len(block.kids) > 0 && block.kids[0].kind == nodeKeyword && block.kids[0].text == "param" {
		w.bindParameters(block.kids[0].kids, args)
	}
	out := w.statements(block.kids)
	if w.jump == "return" {
		w.jump = ""
	}
	return out
}

func (w *psWalker) bindParameters(declared []*node, args []argument) {
	var names, switches []string
	for _, n := range declared[:min(len(declared), 64)] {
		if n.kind == nodeAssign {
			w.eval(n)
			n = n.kids[0]
		}
		switch variable := uncast(n); {
		case variable.kind != nodeVariable:
		case n.kind == nodeType && n.text == "switch":
			switches = append(switches, variable.text)
		default:
			names = append(names, variable.text)
		}
	}
	bound := bind(args, strings.Join(names, " ")+";;"+strings.Join(switches, " "))
	for _, name := range switches {
		w.setVariable(name, tested(certainly(bound.has(name))))
	}
	for _, name := range names {
		if value, ok := bound.named[name]; ok {
			w.setVariable(name, value)
		}
	}
}
