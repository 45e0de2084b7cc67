package shell

import (
	"slices"
	"strconv"
	"strings"
)

// A cmdletCall is one run of a cmdlet, over all of its input.
type cmdletCall struct {
	*call
	parameters
	shell     *psWalker
	arguments []argument
	input     []object
	piped     bool
}

// cmdletAliases gives each cmdlet before its aliases, and before the cmdlets that are treated like it.
const cmdletAliases = "get-content gc cat type|get-childitem gci ls dir|get-item gi|resolve-path rvpa convert-path cvpa|select-string sls|" +
	"set-content sc add-content ac clear-content clc|tee-object tee|new-item ni|remove-item ri rm del erase rd rmdir|" +
	"copy-item cpi cp copy|move-item mi mv move|rename-item rni ren|set-location sl cd chdir|push-location pushd|pop-location popd|" +
	"get-location gl pwd|foreach-object % foreach|where-object ? where|select-object select|sort-object sort|measure-object measure|" +
	"format-table ft format-list fl format-wide fw get-unique gu group-object group|write-output echo write|" +
	"write-host out-host oh write-warning write-error write-information|out-string convertfrom-json convertto-json convertfrom-csv convertto-csv convertfrom-yaml join-string|" +
	"invoke-expression iex|invoke-command icm|start-process saps start|set-variable sv new-variable nv|import-module ipmo|" +
	"compare-object compare diff|format-hex fhx import-csv ipcsv|invoke-webrequest iwr invoke-restmethod irm|out-file export-csv"

func cmdletName(typed string) string {
	typed = strings.ToLower(typed)
	if module, name, ok := strings.Cut(typed, `\`); ok && strings.HasPrefix(module, "microsoft.powershell.") {
		typed = name
	}
	for group := range strings.SplitSeq(cmdletAliases, "|") {
		if among(typed, group) {
			name, _, _ := strings.Cut(group, " ")
			return name
		}
	}
	return typed
}

// lookupCmdlet is the table of cmdlets. See bind for the signatures.
func lookupCmdlet(name string) (signature string, run func(*cmdletCall) []object) {
	switch name {
	case "get-content", "format-hex":
		return "path;totalcount tail head first last readcount delimiter stream;raw", (*cmdletCall).getContent
	case "select-string":
		return "pattern path;context inputobject culture;quiet list raw casesensitive simplematch allmatches notmatch noemphasis", (*cmdletCall).selectString
	case "get-childitem":
		return "path filter;depth attributes;recurse s file directory name force af ad", (*cmdletCall).getChildItem
	case "get-item", "resolve-path":
		return "path", (*cmdletCall).getItem
	case "test-path":
		return "path;pathtype type", func(c *cmdletCall) []object {
			return tested(testStatus(c.cwd, append([]string{"-e"}, c.paths()...)))
		}
	case "join-path":
		return "path childpath;additionalchildpath", (*cmdletCall).joinPath
	case "split-path":
		return "path;;parent leaf leafbase extension", (*cmdletCall).splitPath
	case "set-location", "push-location", "pop-location":
		return "path;stackname", (*cmdletCall).setLocation
	case "get-location":
		return "", func(c *cmdletCall) []object { return c.shell.variable("pwd") }
	case "set-content":
		return "path value;;passthru whatif;nonewline asbytestream", (*cmdletCall).write
	case "out-file", "tee-object":
		return "path;filepath inputobject width variable;whatif", (*cmdletCall).write
	case "new-item":
		return "path;name itemtype type value target;whatif", (*cmdletCall).newItem
	case "remove-item":
		return "path;;recurse force whatif", (*cmdletCall).removeItem
	case "copy-item", "move-item":
		return "path destination;;recurse force whatif", (*cmdletCall).copyItem
	case "rename-item":
		return "path newname;;force whatif", (*cmdletCall).renameItem
	case "invoke-webrequest":
		return "uri;outfile", func(c *cmdletCall) []object { return c.download("outfile") }
	case "expand-archive":
		return "path destinationpath", func(c *cmdletCall) []object { return c.download("destinationpath") }
	case "foreach-object":
		return "process;begin end parallel membername throttlelimit", (*cmdletCall).forEachObject
	case "where-object":
		return "filterscript;property", (*cmdletCall).whereObject
	case "select-object":
		return "property;first last skip skiplast index expandproperty excludeproperty", (*cmdletCall).selectObject
	case "sort-object":
		return "property;top bottom;descending unique", (*cmdletCall).sortObject
	case "format-table":
		return "", func(c *cmdletCall) []object { return reshaped(c.input) }
	case "out-string", "compare-object":
		return ";;stream", func(c *cmdletCall) []object { return blurred(slices.Concat(c.input, c.given())) }
	case "write-output":
		return "", func(c *cmdletCall) []object { return slices.Concat(c.input, c.given()) }
	case "write-host":
		return "", func(c *cmdletCall) []object {
			c.shell.host.write(blur(textOf(c.input) + textOf(c.given())))
			return nil
		}
	case "out-null", "measure-object", "mkdir", "md":
		return "", func(*cmdletCall) []object { return texts(unknown) }
	case "set-variable":
		return "name value;scope", func(c *cmdletCall) []object {
			c.shell.setVariable(strings.ToLower(c.text("name")), slices.Concat(c.named["value"], c.input))
			return nil
		}
	case "new-object":
		return "typename argumentlist", func(c *cmdletCall) []object {
			return c.shell.static(strings.TrimPrefix(strings.ToLower(c.text("typename")), "system.")+"::new", [][]object{c.named["argumentlist"]})
		}
	case "invoke-expression":
		return "command", func(c *cmdletCall) []object {
			if code := c.text("command") + joinLines(textsOf(c.input)); !c.runContent(code) {
				return c.shell.source(code)
			}
			return nil
		}
	case "invoke-command", "import-module":
		return "path;scriptblock filepath name argumentlist", func(c *cmdletCall) []object {
			var args []argument
			for _, value := range c.named["argumentlist"] {
				args = append(args, argument{values: []object{value}})
			}
			return c.shell.invoke(slices.Concat(c.named["path"], c.named["scriptblock"], c.named["filepath"], c.named["name"]), args, nil, false)
		}
	case "start-process":
		return "filepath argumentlist;args workingdirectory windowstyle verb redirectstandardoutput redirectstandarderror", (*cmdletCall).startProcess
	}
	return "", nil
}

// given returns the values of all arguments.
func (c *cmdletCall) given() (values []object) {
	for _, arg := range c.arguments {
		values = append(values, arg.values...)
	}
	return values
}

func blockIn(objects []object) *node {
	if len(objects) == 0 {
		return nil
	}
	return objects[0].block
}

func (c *cmdletCall) forEachObject() (out []object) {
	if blockIn(c.given()) == nil {
		return c.shell.member(c.input, strings.ToLower(textOf(c.given())))
	}
	begin, process, end := blockIn(c.named["begin"]), blockIn(slices.Concat(c.named["process"], c.named["parallel"])), blockIn(c.named["end"])
	if next := blockIn(c.rest); next != nil {
		begin, process, end = process, next, blockIn(c.rest[1:])
	}
	if begin != nil {
		out = c.shell.callBlock(begin, nil, nil)
	}
	if process != nil {
		if len(c.input) == 0 {
			// The files may be gone, but the block still ran.
			c.input = texts(unknown)
		}
		out = append(out, c.shell.each(c.input, process)...)
	}
	if end != nil {
		out = append(out, c.shell.callBlock(end, nil, nil)...)
	}
	return out
}

func (c *cmdletCall) whereObject() []object {
	c.mayDrop(textOf(c.input))
	given := c.given()
	if block := blockIn(given); block != nil {
		return c.shell.where(c.input, block)
	}
	if len(given) == 0 || len(c.arguments) == 0 {
		return c.input
	}
	op := strings.ToLower(c.arguments[max(0, len(c.arguments)-2)].flag)
	return slices.DeleteFunc(slices.Clone(c.input), func(o object) bool {
		value := c.shell.member([]object{o}, strings.ToLower(given[0].text))
		if len(given) == 1 {
			return truthOf(value).fails
		}
		return !c.spend(16*len(given)) || c.shell.compare(op, textOf(value), given[1:]).fails
	})
}

func (c *cmdletCall) selectObject() []object {
	list := c.input
	// One object may stand for all the lines of a file.
	if known(textOf(list)) {
		count := func(name string, otherwise int) int {
			if n, err := strconv.Atoi(c.text(name)); err == nil {
				return min(max(n, 0), len(list))
			}
			return otherwise
		}
		list = list[count("skip", 0):]
		list = list[:count("first", len(list))]
		list = list[len(list)-count("last", len(list)):]
		if 0 < len(list) && len(list) < len(c.input) && list[0].unordered {
			return texts(unknown)
		}
	}
	if c.has("expandproperty") {
		return c.shell.member(list, strings.ToLower(c.text("expandproperty")))
	}
	shows := func(o object) bool { return !among(strings.ToLower(o.text), "path filename linenumber length count") }
	if c.has("property") && !slices.ContainsFunc(c.named["property"], shows) && !known(textOf(list)) {
		return texts(unknown)
	}
	if c.has("property") {
		return reshaped(list)
	}
	return list
}

// sortObject orders by name. Any other order is unknown, as sizes and times change.
func (c *cmdletCall) sortObject() []object {
	list, property := slices.Clone(c.input), strings.ToLower(c.text("property"))
	byName := property == "" || among(property, "name fullname basename")
	for i := range list {
		list[i].unordered = !byName
	}
	if !byName || !known(textOf(list)) {
		return list
	}
	key := func(o object) string {
		if property != "" {
			return strings.ToLower(pathPart(o.text, property))
		}
		return strings.ToLower(o.text)
	}
	slices.SortStableFunc(list, func(a, b object) int { return strings.Compare(key(a), key(b)) })
	if c.has("descending") {
		slices.Reverse(list)
	}
	return list
}

// reshaped returns objects that are no longer shown in their usual form.
func reshaped(objects []object) []object {
	objects = slices.Clone(objects)
	for i, o := range objects {
		if o.kind == matchObject {
			objects[i].kind = textObject
		}
	}
	return objects
}

func (c *cmdletCall) startProcess() []object {
	if c.has("workingdirectory") {
		c.chdir(c.shell.expandHome(c.text("workingdirectory")))
	}
	c.execWindows(c.shell.expandHome(c.text("filepath")), splitCommandLine(c.text("argumentlist")+c.text("args")))
	return nil
}
