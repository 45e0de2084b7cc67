package shell

import (
	"slices"
	"strings"
)

// This file keeps PowerShell's variables and their scopes.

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
