package shell

import (
	"slices"
	"strconv"
	"strings"
)

// This file follows PowerShell's conditions and loops.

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
