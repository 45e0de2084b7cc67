package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (w *psWalker) expression(n *node) []object {
	args := w.values(n.kids)
	switch {
	case n.kind == nodeHash:
		table := object{text: blur(textOf(slices.Concat(args...))), fields: map[string][]object{}}
		for i := 0; i+1 < len(args); i += 2 {
			table.fields[strings.ToLower(textOf(args[i]))] = args[i+1]
			table.keys = append(table.keys, args[i]...)
		}
		return []object{table}
	case n.kind == nodeType && len(args) == 0:
		return []object{{text: n.text, kind: typeObject}}
	case n.kind == nodeType && among(n.text, "void bool int"):
		return texts(unknown)
	case n.kind == nodeType:
		return args[0]
	case n.kind == nodeMember:
		return w.member(args[0], n.text)
	case n.kind == nodeMethod && len(args[0]) == 1 && args[0][0].kind == typeObject:
		return w.static(args[0][0].text+"::"+n.text, args[1:])
	case n.kind == nodeMethod:
		return w.method(args[0], n.text, args[1:])
	case len(args) == 2:
		return w.binary(n.text, args[0], args[1])
	case len(args) != 1:
		return nil
	case among(n.text, "! -not"):
		return tested(truthOf(args[0]).not())
	case n.text == "-":
		return texts("-" + textOf(args[0]))
	case among(n.text, ", splat"):
		list := slices.Clone(args[0])
		for i := range list {
			list[i].inList = true
		}
		return list
	}
	return blurred(args[0])
}

func (w *psWalker) add(left, right []object) []object {
	if len(left) == 1 && !left[0].inList {
		return texts(w.bounded(left[0].text + textOf(right)))
	}
	sum := slices.Concat(left, right)
	for i := range sum {
		sum[i].inList = true
	}
	return sum
}

func (w *psWalker) binary(op string, left, right []object) []object {
	a, b := textOf(left), textOf(right)
	switch op {
	case "+":
		return w.add(left, right)
	case "-and":
		return tested(truthOf(left).and(truthOf(right)))
	case "-or":
		return tested(truthOf(left).or(truthOf(right)))
	case "[":
		if len(left) == 1 && left[0].fields != nil {
			return left[0].fields[strings.ToLower(b)]
		}
		if i, err := strconv.Atoi(b); err == nil && known(a) && -len(left) <= i && i < len(left) {
			item := left[(i+len(left))%len(left)]
			item.inList = false
			return []object{item}
		}
		return blurred(left)
	case "-f":
		for i, value := range right[:min(len(right), 16)] {
			a = w.replace(a, "{"+strconv.Itoa(i)+"}", value.text)
		}
		if strings.Contains(a, "{") {
			a += blur(b)
		}
		return texts(a)
	case "-join":
		if w.spend(len(left) * len(b)) {
			return texts(strings.Join(textsOf(left), b))
		}
	case "-split", "-replace", "-creplace", "-ireplace":
		return w.rewrite(op, left, right)
	case "-as", "??", "?", ":", "*":
		return blurred(slices.Concat(left, right))
	case "-match":
		w.setVariable("matches", blurred(left))
	}
	if len(left) > 0 && left[0].inList && !known(a) && among(op, "-match -notmatch -like -notlike -ne") {
		// On a list, a comparison is a filter.
		w.mayDrop(a)
		return blurred(left)
	}
	return tested(w.compare(op, a, right))
}

// rewrite applies -split or -replace to text that is known.
func (w *psWalker) rewrite(op string, left, right []object) (out []object) {
	subject, operands := textOf(left), append(textsOf(right), "", "")
	pattern, with := operands[0], operands[1]
	if op != "-creplace" {
		pattern = "(?i)" + pattern
	}
	var re *regexp.Regexp
	if known(subject+pattern+with) && !strings.Contains(with, "$") && w.spend(len(subject)*len(with)) {
		re = w.compile(pattern, subject)
	}
	if re == nil || op == "-split" && len(right) != 1 {
		return blurred(slices.Concat(left, right))
	}
	for _, o := range left {
		if op == "-split" {
			out = append(out, texts(re.Split(o.text, maxWords)...)...)
		} else {
			out = append(out, object{text: w.bounded(re.ReplaceAllLiteralString(o.text, with))})
		}
	}
	return out
}

// compile returns nil for a pattern that Go lacks, or that costs too much to apply to subject.
func (w *psWalker) compile(pattern, subject string) *regexp.Regexp {
	if len(pattern) > 256 || !w.spend(64*len(pattern)+len(pattern)*len(subject)) {
		return nil
	}
	re, _ := regexp.Compile(pattern)
	return re
}

func (w *psWalker) replace(text, old, with string) string {
	if old == "" || !known(old) || !w.spend(len(text)+strings.Count(text, old)*len(with)) {
		return blur(text + with)
	}
	return strings.ReplaceAll(text, old, with)
}

// compare ignores letter case, and the difference between the two slashes.
func (w *psWalker) compare(op, subject string, right []object) status {
	other := textOf(right)
	if !known(subject+other) || len(right) == 0 {
		return status{opaque: true}
	}
	fold := func(s string) string { return strings.ToLower(slashed(s)) }
	var holds bool
	switch strings.Replace(op, "-not", "-", 1) {
	case "-eq", "-ieq", "-ceq", "-ne", "-in":
		holds = slices.ContainsFunc(right, func(o object) bool { return fold(o.text) == fold(subject) })
	case "-like", "-ilike":
		holds = w.match(asGlob(fold(other)), fold(subject))
	case "-match", "-imatch":
		re := w.compile("(?i)"+other, subject)
		if re == nil {
			return status{opaque: true}
		}
		holds = re.MatchString(subject) || re.MatchString(strings.ReplaceAll(subject, "/", `\`))
	default:
		return status{opaque: true}
	}
	return certainly(holds != (op == "-ne" || strings.HasPrefix(op, "-not")))
}

func (w *psWalker) member(owners []object, name string) (out []object) {
	if among(name, "count length linenumber") {
		return texts(unknown)
	}
	for _, o := range owners {
		switch isItem := o.kind == fileObject || o.kind == folderObject; {
		case o.keys != nil && name == "keys":
			out = append(out, o.keys...)
		case o.keys != nil && name == "values":
			out = append(out, w.member(entries(o), "value")...)
		case o.fields != nil:
			out = append(out, o.fields[name]...)
		case o.kind == typeObject && name == "currentdirectory":
			out = append(out, object{text: orUnknown(w.processDir)})
		case o.kind == typeObject && name == "out":
			out = append(out, o)
		case o.kind == typeObject && name == "userprofile":
			out = append(out, object{text: name})
		case isItem && name == "psiscontainer":
			out = append(out, tested(certainly(o.kind == folderObject))...)
		case isItem && known(o.text):
			part := object{text: pathPart(o.text, name)}
			if among(name, "directory parent") {
				part.kind = folderObject
			}
			out = append(out, part)
		case among(name, "path filename fullname"):
			out = append(out, object{text: unknown})
		default:
			out = append(out, object{text: blur(o.text)})
		}
	}
	return out
}

// entries returns a table's pairs of key and value.
func entries(table object) (pairs []object) {
	for _, key := range table.keys {
		value := table.fields[strings.ToLower(key.text)]
		fields := map[string][]object{"key": {key}, "name": {key}, "value": value}
		pairs = append(pairs, object{text: blur(textOf(value)), fields: fields})
	}
	return pairs
}

// pathPart returns the part of a path that a property or method is named after.
func pathPart(p, name string) string {
	if p = strings.TrimSuffix(slashed(p), "/"); !known(p) {
		return unknown
	}
	switch name {
	case "fullname", "path", "providerpath", "pspath":
		return p
	case "name", "filename", "pschildname":
		return path.Base(p)
	case "basename", "filenamewithoutextension":
		return strings.TrimSuffix(path.Base(p), path.Ext(p))
	case "extension":
		return path.Ext(p)
	case "directory", "directoryname", "parent", "psparentpath":
		return path.Dir(p)
	}
	return unknown
}

func (w *psWalker) method(owners []object, name string, args [][]object) []object {
	all, text := slices.Concat(args...), textOf(owners)
	switch {
	case name == "foreach" && len(all) > 0 && all[0].block != nil:
		return w.each(owners, all[0].block)
	case name == "where" && len(all) > 0 && all[0].block != nil:
		return w.where(owners, all[0].block)
	case name == "getenumerator" && len(owners) == 1 && owners[0].keys != nil:
		return entries(owners[0])
	case name == "invoke" && len(owners) == 1 && owners[0].block != nil:
		return w.callBlock(owners[0].block, nil, nil)
	case among(name, "tostring trim trimend") && len(all) == 0:
		return texts(textsOf(owners)...)
	case name == "trimend" && len(owners) == 1 && known(text+textOf(all)):
		return texts(strings.TrimRight(text, strings.Join(textsOf(all), "")))
	case name == "split" && len(owners) == 1 && len(all) == 1 && len(all[0].text) == 1 && known(text+all[0].text):
		return texts(strings.SplitN(text, all[0].text, maxWords)...)
	case name == "replace" && len(all) == 2 && known(text):
		return texts(w.replace(text, all[0].text, all[1].text))
	case among(name, "contains startswith endswith indexof equals close dispose"):
		return texts(unknown)
	case len(owners) == 1 && owners[0].kind == fileObject && among(name, "opentext delete copyto moveto"):
		return w.static("io.file::"+strings.TrimSuffix(name, "to"), [][]object{owners, all})
	}
	return blurred(slices.Concat(owners, all))
}

// static models a call of a .NET type's method.
func (w *psWalker) static(name string, args [][]object) []object {
	c := w.newCall()
	c.place = place{cwd: w.processDir}
	defer func() { w.status = w.status.and(c.status) }()
	all := slices.Concat(args...)
	list := append(textsOf(all), unknown, unknown)
	first, second := slashed(list[0]), slashed(list[1])
	switch owner, method, _ := strings.Cut(name, "::"); {
	case owner == "io.file" && (strings.HasPrefix(method, "read") || among(method, "opentext openread")), name == "io.streamreader::new":
		return texts(blur(list[0] + c.open(Read, first)))
	case owner == "io.file" && (strings.HasPrefix(method, "write") || strings.HasPrefix(method, "append") || among(method, "create createtext openwrite")), name == "io.streamwriter::new":
		c.create(first).write(textOf(all[min(1, len(all)):]))
	case among(name, "io.file::delete io.directory::delete"):
		c.touch(Delete, first)
	case among(name, "io.file::move io.directory::move io.file::copy"):
		if method == "move" {
			c.touch(Delete, first)
		}
		guard := c.guard
		c.guard = guard.needing(resolve(c.cwd, first))
		c.touch(Write, second)
		c.guard = guard
	case among(name, "io.file::exists io.directory::exists"):
		return tested(testStatus(c.cwd, []string{"-e", first}))
	case among(name, "io.path::combine io.path::join"):
		for _, part := range all[min(1, len(all)):] {
			if w.spend(len(first)) {
				first = joinPath(first, slashed(part.text))
			}
		}
		return texts(first)
	case name == "io.path::getfullpath":
		return texts(orUnknown(resolve(c.cwd, first)))
	case owner == "io.path":
		return texts(pathPart(first, strings.TrimPrefix(method, "get")))
	case name == "io.directory::getcurrentdirectory":
		return texts(orUnknown(c.cwd))
	case name == "io.directory::setcurrentdirectory":
		w.processDir = resolve(c.cwd, first)
	case among(name, "io.directory::getfiles io.directory::enumeratefiles"):
		named := map[string][]object{"path": texts(first), "literalpath": nil, "file": nil, "name": nil}
		if len(all) > 1 {
			named["filter"] = all[1:2]
		}
		if len(all) > 2 && !strings.EqualFold(all[2].text, "TopDirectoryOnly") {
			named["recurse"] = nil
		}
		listing := cmdletCall{call: c, shell: w, parameters: parameters{named: named}}
		files := listing.getChildItem()
		for i := range files {
			files[i].text = joinPath(first, files[i].text) // relative, if the folder was
		}
		return files
	case owner == "string" && strings.HasPrefix(method, "isnull"), name == "regex::ismatch":
		return texts(unknown)
	case name == "scriptblock::create":
		code := newNode(nodeCommand, "", newNode(nodeString, "invoke-expression"), newNode(nodeString, list[0]))
		return []object{{text: unknown, block: newNode(nodeBlock, "", newNode(nodePipeline, "", code))}}
	case among(name, "environment::getfolderpath environment::getenvironmentvariable"):
		return texts(w.environment(first))
	case name == "environment::expandenvironmentvariables":
		return texts(w.expandPercent(first))
	case owner == "console":
		w.host.write(blur(textOf(all)))
	default:
		return blurred(all)
	}
	return nil
}
