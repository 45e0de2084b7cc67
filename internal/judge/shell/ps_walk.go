package shell

import (
	"slices"
	"strings"
)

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
