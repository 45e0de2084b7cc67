package codex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

const (
	maxScriptBytes = 256 << 10
	// maxScriptWork bounds the nodes visited plus the bytes of the strings made.
	maxScriptWork = 1 << 20
)

// scriptCommand is a shell command in a script's source.
type scriptCommand struct {
	line, dir, shell string
	// conditional is set where it stands in a branch that may not run.
	conditional bool
}

// scriptReader finds a script's commands without running it. It follows
// constants and loops over constant lists. A value is a string, a []any, a
// map[string]any, or nil where it is unknown.
type scriptReader struct {
	values     map[string]any
	commands   []scriptCommand
	branches   int
	work       int
	incomplete bool
}

// commandsIn returns a script's commands, those that are sure to run first, and
// reports whether they are all that it has.
func commandsIn(source string) (commands []scriptCommand, complete bool) {
	if len(source) > maxScriptBytes {
		return nil, false
	}
	tree, err := js.Parse(parse.NewInputString("async function script() {\n"+source+"\n}"), js.Options{})
	if err != nil {
		return nil, false
	}
	r := &scriptReader{values: map[string]any{}}
	if function, ok := tree.List[0].(*js.FuncDecl); ok {
		js.Walk(r, &function.Body)
	}
	for _, conditional := range []bool{false, true} {
		commands = append(commands, slices.DeleteFunc(slices.Clone(r.commands), func(c scriptCommand) bool { return c.conditional != conditional })...)
	}
	return commands, !r.incomplete
}

func (r *scriptReader) spend(work int) bool {
	r.work += work
	affordable := r.work < maxScriptWork && len(r.commands) < maxOpen
	r.incomplete = r.incomplete || !affordable
	return affordable
}

// Exit implements js.IVisitor.
func (*scriptReader) Exit(js.INode) {}

// Enter implements js.IVisitor.
func (r *scriptReader) Enter(node js.INode) js.IVisitor {
	if !r.spend(1) {
		return nil
	}
	switch n := node.(type) {
	case *js.BindingElement:
		r.bind(n.Binding, r.value(n.Default))
		return r
	case *js.ForOfStmt:
		declaration, ok := n.Init.(*js.VarDecl)
		if !ok || len(declaration.List) != 1 {
			return r
		}
		r.loop(n.Value, declaration.List[0].Binding, n.Body)
	case *js.IfStmt:
		r.branch(n.Cond, n.Body, n.Else)
	case *js.CondExpr:
		r.branch(n.Cond, n.X, n.Y)
	case *js.FuncDecl:
		r.branch(nil, &n.Body)
	case *js.BinaryExpr:
		if variable, ok := n.X.(*js.Var); ok && (n.Op == js.EqToken || n.Op == js.AddEqToken) {
			r.bind(variable, nil)
		}
		if n.Op != js.AndToken && n.Op != js.OrToken && n.Op != js.NullishToken {
			return r
		}
		r.branch(n.X, n.Y)
	case *js.CallExpr:
		if !r.call(n) {
			return r
		}
	default:
		return r
	}
	return nil
}

func (r *scriptReader) branch(condition js.INode, branches ...js.INode) {
	js.Walk(r, condition)
	r.branches++
	for _, branch := range branches {
		js.Walk(r, branch)
	}
	r.branches--
}

func (r *scriptReader) loop(list js.IExpr, variable js.IBinding, body js.INode) {
	js.Walk(r, list)
	items, known := r.value(list).([]any)
	if !known {
		items = []any{nil}
	}
	for _, item := range items {
		r.bind(variable, item)
		js.Walk(r, body)
	}
}

// call reports whether it has dealt with all of a method call.
func (r *scriptReader) call(call *js.CallExpr) bool {
	method, ok := call.X.(*js.DotExpr)
	if !ok || len(call.Args.List) == 0 {
		return false
	}
	argument := call.Args.List[0].Value
	switch method.Y.String() {
	case "map", "forEach", "flatMap":
		if function, ok := argument.(*js.ArrowFunc); ok && len(function.Params.List) > 0 {
			r.loop(method.X, function.Params.List[0].Binding, &function.Body)
			return true
		}
	case "exec_command", "shell_command":
		options, _ := r.value(argument).(map[string]any)
		option := func(name string) string { text, _ := options[name].(string); return text }
		command := scriptCommand{option("cmd") + option("command"), option("workdir"), option("shell"), r.branches > 0}
		if dir, given := options["workdir"]; command.line == "" || given && dir == nil {
			r.incomplete = true
		} else if r.spend(len(command.line)) {
			r.commands = append(r.commands, command)
		}
	}
	return false
}

func (r *scriptReader) bind(binding js.IBinding, value any) {
	switch b := binding.(type) {
	case *js.Var:
		r.values[string(b.Name())] = value
	case *js.BindingArray:
		items, _ := value.([]any)
		for i, element := range b.List {
			if r.bind(element.Binding, nil); i < len(items) {
				r.bind(element.Binding, items[i])
			}
		}
	}
}

func (r *scriptReader) value(expression js.IExpr) any {
	if !r.spend(1) {
		return nil
	}
	switch e := expression.(type) {
	case *js.Var:
		return r.values[string(e.Name())]
	case *js.GroupExpr:
		return r.value(e.X)
	case *js.LiteralExpr:
		if e.TokenType == js.StringToken {
			return r.join(unquote(e.Data, 1))
		}
	case *js.BinaryExpr:
		if e.Op == js.AddToken {
			return r.join(r.value(e.X), r.value(e.Y))
		}
	case *js.TemplateExpr:
		var parts []any
		for _, part := range e.List {
			parts = append(parts, unquote(part.Value, len("${")), r.value(part.Expr))
		}
		if e.Tag == nil {
			return r.join(append(parts, unquote(e.Tail, 1))...)
		}
	case *js.DotExpr:
		object, _ := r.value(e.X).(map[string]any)
		return object[e.Y.String()]
	case *js.ArrayExpr:
		items := make([]any, len(e.List))
		for i, element := range e.List {
			items[i] = r.value(element.Value)
		}
		return items
	case *js.ObjectExpr:
		object := map[string]any{}
		for _, property := range e.List {
			if property.Name != nil {
				object[strings.Trim(string(property.Name.Literal.Data), `"'`)] = r.value(property.Value)
			}
		}
		return object
	}
	return nil
}

// join concatenates values, if all are strings.
func (r *scriptReader) join(parts ...any) any {
	var joined strings.Builder
	for _, part := range parts {
		text, known := part.(string)
		if !known || !r.spend(len(text)) {
			return nil
		}
		joined.WriteString(text)
	}
	return joined.String()
}

// unquote decodes a string or a template's part, which opens with one byte and
// closes with the given number.
func unquote(token []byte, closing int) string {
	if len(token) <= closing {
		return ""
	}
	var text strings.Builder
	for rest := string(token[1 : len(token)-closing]); ; {
		plain, escaped, _ := strings.Cut(rest, `\`)
		if text.WriteString(plain); escaped == "" {
			return text.String()
		}
		if r, _, tail, err := strconv.UnquoteChar(rest[len(plain):], 0); err == nil {
			text.WriteRune(r)
			rest = tail
		} else {
			rest = strings.TrimPrefix(escaped, "\n") // any other character stands for itself
		}
	}
}
