package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// paths returns the -Path arguments, or else the input, with wildcards expanded.
func (c *cmdletCall) paths() (names []string) {
	objects := c.named["path"]
	if !c.has("path") {
		objects = c.input
	}
	for _, o := range objects {
		if o.block != nil {
			names = append(names, textsOf(c.shell.each(c.input, o.block))...)
		} else if name := c.shell.expandHome(o.text); c.has("literalpath") || o.kind != textObject || !strings.ContainsAny(name, "*?[") {
			names = append(names, name)
		} else {
			names = append(names, c.wildcard(name)...)
		}
	}
	// Drives such as Env: hold no files.
	return slices.DeleteFunc(names, func(name string) bool { return strings.Index(name, ":") > 1 || !c.spend(16) })
}

// wildcard expands a path as PowerShell does: letter case is ignored, and ** is
// no more than *. A leading dot hides a name, but not on Windows. A path
// without a match stays as it is.
func (c *cmdletCall) wildcard(name string) []string {
	if !known(name) || len(name) > maxPathBytes {
		return []string{name}
	}
	hidesDots := !paths.IsWindows(c.cwd) && !c.has("force")
	found := []string{""}
	for segment := range strings.SplitSeq(name, "/") {
		pattern := asGlob(strings.ToLower(segment))
		var next []string
		for _, prefix := range found {
			if !c.spend(len(prefix)) {
				break
			}
			if !isGlob(pattern) {
				next = append(next, prefix+segment+"/")
				continue
			}
			for _, entry := range c.readDir(resolve(c.cwd, prefix+".")) {
				hidden := hidesDots && entry.Name()[0] == '.' && segment[0] != '.'
				if !hidden && c.match(pattern, strings.ToLower(entry.Name())) {
					next = append(next, prefix+unmarked(entry.Name())+"/")
				}
			}
		}
		found = next
	}
	var matches []string
	for _, match := range found {
		if match = strings.TrimSuffix(match, "/"); c.stat(resolve(c.cwd, match)) != nil {
			matches = append(matches, match)
		}
	}
	if len(matches) == 0 {
		return []string{name}
	}
	return matches
}

// selects applies -Filter, -Include and -Exclude to a path.
func (c *cmdletCall) selects(name string) bool {
	fits := func(pattern object) bool {
		return c.match(asGlob(strings.ToLower(pattern.text)), strings.ToLower(path.Base(name)))
	}
	for _, key := range []string{"filter", "include"} {
		if c.has(key) && !slices.ContainsFunc(c.named[key], fits) {
			return false
		}
	}
	return !slices.ContainsFunc(c.named["exclude"], fits)
}

func (c *cmdletCall) selected() []string {
	if !c.has("path") {
		c.input = slices.DeleteFunc(slices.Clone(c.input), func(o object) bool { return o.kind == folderObject })
	}
	return slices.DeleteFunc(c.paths(), func(name string) bool { return !c.selects(name) })
}

func (c *cmdletCall) getContent() (out []object) {
	if c.name == "format-hex" && !c.has("path") {
		return c.input
	}
	if c.text("totalcount")+c.text("head")+c.text("first")+c.text("tail")+c.text("last") == "0" {
		return nil
	}
	for _, name := range c.selected() {
		out = append(out, object{text: blur(c.open(Read, name)), inList: !c.has("raw")})
	}
	return out
}

func (c *cmdletCall) selectString() (out []object) {
	if c.has("quiet") {
		return texts(unknown)
	}
	c.input = slices.Concat(c.input, c.named["inputobject"])
	if !c.has("path") && !slices.ContainsFunc(c.input, func(o object) bool { return o.kind == fileObject }) {
		c.mayDrop(textOf(c.input))
		return blurred(c.input)
	}
	names, first := c.selected(), len(c.accesses)
	for _, name := range names {
		out = append(out, object{text: blur(c.open(Search, name)), kind: matchObject})
	}
	if c.has("raw") {
		out = reshaped(out)
	}
	for i := first; i < len(c.accesses); i++ {
		c.accesses[i].Unnamed = c.has("raw") || len(names) == 1
	}
	c.status.opaque = true
	return out
}

func (c *cmdletCall) getItem() (out []object) {
	for _, name := range c.paths() {
		item := object{text: orUnknown(resolve(c.cwd, name)), kind: fileObject}
		if known(item.text) {
			item.truth = &status{tested: []string{item.text}}
		}
		out = append(out, item)
	}
	c.status.opaque = true
	return out
}

func (c *cmdletCall) getChildItem() (out []object) {
	if c.status.opaque = true; !c.shell.captured {
		return texts(unknown)
	}
	depth := 1
	if n, err := strconv.Atoi(c.text("depth")); err == nil {
		depth = n + 1
	} else if c.has("recurse") || c.has("s") {
		depth = maxWalkDepth
	}
	if !c.has("path") && !c.piped {
		c.named["path"] = texts(".")
	}
	// With -Recurse, a last part that is no folder is a pattern for every level.
	if name := c.shell.expandHome(c.text("path")); depth > 1 && len(c.named["path"]) == 1 && !c.has("filter") &&
		path.Ext(name) != "" && known(name) && c.stat(resolve(c.cwd, name)) == nil {
		c.named["path"], c.named["filter"] = texts(path.Dir(name)), texts(path.Base(name))
	}
	wild := strings.ContainsAny(path.Base(slashed(c.text("path"))), "*?") && depth == 1
	for _, name := range c.paths() {
		root := resolve(c.cwd, name)
		if root != "" && c.stat(root) == nil && path.Ext(root) != "" && !strings.Contains(root, "*") {
			// It may have been there when the command ran.
			out = append(out, object{text: root, kind: fileObject})
		}
		var listed []object
		c.walk(root, depth, true, func(below string, isDir bool) bool {
			item := object{text: strings.TrimSuffix(root, "/") + below, kind: fileObject}
			unwanted := c.has("directory") || c.has("ad")
			if isDir {
				item.kind, unwanted = folderObject, c.has("file") || c.has("af") || below == "" && !wild
			}
			if !unwanted && c.selects(item.text) {
				listed = append(listed, item)
			}
			return !wild
		})
		slices.SortStableFunc(listed, listingOrder)
		for _, item := range listed {
			if c.has("name") {
				item = object{text: nameBelow(root, item.text)}
			}
			out = append(out, item)
		}
	}
	return out
}

// listingOrder is that of Get-ChildItem: a folder's folders, its files, and then what lies deeper.
func listingOrder(a, b object) int {
	folder := func(o object) []string { return strings.Split(strings.ToUpper(path.Dir(o.text)), "/") }
	return cmp.Or(
		slices.Compare(folder(a), folder(b)),
		cmp.Compare(b.kind, a.kind),
		strings.Compare(strings.ToUpper(a.text), strings.ToUpper(b.text)),
	)
}

// nameBelow is what Get-ChildItem -Name gives for an item that it found from root.
func nameBelow(root, item string) string {
	if item == root {
		return path.Base(item)
	}
	return strings.TrimPrefix(strings.TrimPrefix(item, root), "/")
}

func (c *cmdletCall) joinPath() (out []object) {
	parents := c.named["path"]
	if !c.has("path") {
		parents = c.input
	}
	child := strings.Join(textsOf(slices.Concat(c.named["childpath"], c.named["additionalchildpath"], c.rest)), "/")
	for _, parent := range parents {
		if c.spend(len(child)) {
			out = append(out, object{text: parent.text + "/" + child})
		}
	}
	return out
}

func (c *cmdletCall) splitPath() (out []object) {
	part := "parent"
	switch {
	case c.has("leaf"):
		part = "name"
	case c.has("leafbase"):
		part = "basename"
	case c.has("extension"):
		part = "extension"
	}
	for _, name := range c.paths() {
		out = append(out, object{text: pathPart(name, part)})
	}
	return out
}

func (c *cmdletCall) setLocation() []object {
	c.args = c.paths()
	switch c.name {
	case "pop-location":
		c.name = "popd"
	case "push-location":
		c.name, c.args = "pushd", append(c.args, ".")
	}
	c.shell.changeDir(c.call)
	return nil
}

func (c *cmdletCall) write() []object {
	if c.has("filepath") {
		c.named["path"] = c.named["filepath"]
	}
	value := slices.Concat(c.named["value"], c.named["inputobject"], c.input)
	if c.has("path") || c.name == "set-content" {
		text := joinLines(textsOf(value))
		for _, name := range c.paths() {
			c.create(name).write(text)
		}
	}
	if c.has("variable") {
		c.shell.setVariable(strings.ToLower(c.text("variable")), value)
	}
	if c.name == "tee-object" || c.has("passthru") {
		return value
	}
	return nil
}

func (c *cmdletCall) newItem() (out []object) {
	names := []string{"."}
	if c.has("path") {
		names = c.paths()
	}
	for _, name := range names {
		if c.has("name") {
			name += "/" + c.text("name")
		}
		if !strings.HasPrefix(strings.ToLower(c.text("itemtype")+c.text("type")), "d") {
			c.touch(Write, name)
		}
		out = append(out, object{text: orUnknown(resolve(c.cwd, name)), kind: fileObject})
	}
	return out
}

func (c *cmdletCall) removeItem() []object {
	if c.has("include") || c.has("filter") {
		c.shell.captured = true // the pipeline restores it
		c.touchAll(Delete, textsOf(c.getChildItem()))
	} else {
		c.touchAll(Delete, slices.DeleteFunc(c.paths(), func(name string) bool { return !c.selects(name) }))
	}
	return nil
}

// shiftPath moves a positional value to the next parameter where the input is the path.
func (c *cmdletCall) shiftPath(to string) {
	if c.piped && !c.has(to) {
		c.named[to] = c.named["path"]
		delete(c.named, "path")
	}
}

func (c *cmdletCall) copyItem() []object {
	c.shiftPath("destination")
	dest := "."
	if c.has("destination") {
		dest = c.shell.expandHome(c.text("destination"))
	}
	sources, move, guard := c.paths(), c.name == "move-item", c.guard
	if len(sources) > 1 {
		dest += "/"
	}
	for _, source := range sources {
		if !c.selects(source) && (!c.has("filter") || !c.isDir(resolve(c.cwd, source))) {
			continue
		}
		c.guard = guard.needing(resolve(c.cwd, source))
		c.copyFiles([]string{source}, dest, move)
	}
	c.guard = guard
	return nil
}

func (c *cmdletCall) renameItem() []object {
	c.shiftPath("newname")
	for _, name := range c.paths() {
		c.rename(name, c.text("newname"))
	}
	return nil
}

// download records a write to the path that a parameter names.
func (c *cmdletCall) download(parameter string) []object {
	c.touch(Write, c.shell.expandHome(c.text(parameter)))
	c.status.opaque = true
	return texts(unknown)
}
