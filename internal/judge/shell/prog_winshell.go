package shell

import (
	"encoding/base64"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
)

// slashed gives a Windows path forward slashes.
func slashed(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(name, `\\?\`), `\`, "/")
}

// environment returns a variable as Windows does, whatever the case of its name.
func (w *walker) environment(name string) string {
	return strings.Join(w.lookup(strings.ToUpper(name)), " ")
}

func (w *walker) setEnvironment(name, value string) {
	w.store(strings.ToUpper(name), variable{values: []string{w.bounded(value)}, exported: true})
}

func windowsProgram(typed string) string {
	name := programName(strings.ToLower(typed))
	if among(name, "npx.cmd npm.cmd pnpm.cmd yarn.cmd more.com") {
		return name[:len(name)-len(".cmd")]
	}
	return name
}

// execWindows is exec for a shell in which names have any letter case and paths
// may have backslashes.
func (c *call) execWindows(typed string, args []string) {
	name := windowsProgram(typed)
	if typed = slashed(typed); lookupProgram(name).run != nil && (!strings.Contains(typed, "/") || isInstalled(strings.ToLower(typed))) {
		typed = name
	} else if !strings.Contains(typed, "/") && among(path.Ext(name), ".ps1 .bat .cmd .py") {
		typed = "./" + typed
	}
	argv := []string{typed}
	for _, arg := range args {
		// Code and patterns keep their backslashes, and record handles the paths among them.
		if !among(name, "cmd pwsh powershell") && !strings.ContainsAny(arg, " \n'\"(|^$") {
			if arg = slashed(arg); strings.Contains(arg, "*") {
				arg = asGlob(arg)
			}
		}
		argv = append(argv, arg)
	}
	c.exec(argv)
}

// splitCommandLine splits at the spaces outside double quotes, and drops the quotes.
func splitCommandLine(line string) []string {
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t')
	})
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words
}

func runPowerShell(c *call, _ program) {
	for i := 0; i < len(c.args); i++ {
		arg, rest := strings.ToLower(c.args[i]), c.args[i+1:]
		name := strings.TrimLeft(arg, "-/")
		is := func(full string) bool { return name != "" && strings.HasPrefix(full, name) }
		switch {
		case arg == "-":
		case name == arg || strings.ContainsAny(name, `/\ `):
			if c.name == "pwsh" || path.Ext(arg) == ".ps1" {
				c.run(slashed(asLiteral(c.args[i])))
			} else {
				c.powerShellScript(asLiteral(strings.Join(c.args[i:], " ")))
			}
			return
		case len(rest) == 0 || rest[0] == "-":
		case is("command"):
			c.powerShellScript(asLiteral(strings.Join(rest, " ")))
			return
		case is("file"):
			c.run(slashed(asLiteral(rest[0])))
			return
		case is("encodedcommand") || name == "ec":
			c.powerShellScript(decodeCommand(rest[0]))
			return
		case name == "wd" || len(name) > 1 && is("workingdirectory"):
			c.chdir(slashed(rest[0]))
			i++
		case name == "ep" || is("executionpolicy") || is("windowstyle") || is("outputformat") || is("inputformat") || is("version") || is("configurationname"):
			i++
		}
	}
	c.powerShellScript(c.in.take().text())
}

// decodeCommand reads the base64 of UTF-16 that -EncodedCommand takes.
func decodeCommand(encoded string) string {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return unknown
	}
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return unmarked(string(utf16.Decode(units)))
}

func runCmd(c *call, _ program) {
	// Git Bash needs the slash doubled.
	i := slices.IndexFunc(c.args, func(arg string) bool { return among(strings.ToLower(arg), "/c //c /k //k") })
	if i < 0 {
		c.cmdScript(c.in.take().text())
		return
	}
	words := slices.Clone(c.args[i+1:])
	for j, word := range words {
		if len(words) > 1 && strings.Contains(word, " ") && !strings.Contains(word, `"`) {
			words[j] = `"` + word + `"`
		}
	}
	line := asLiteral(strings.Join(words, " "))
	if strings.HasPrefix(line, `""`) {
		line = strings.TrimSuffix(line[1:], `"`)
	}
	c.cmdScript(line)
}

// slashOptions splits arguments into /x switches, in lower case, and operands.
func slashOptions(args []string) options {
	var o options
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, ":")
		switch {
		case !strings.HasPrefix(name, "/") || strings.Contains(name, `\`) || len(name) > 4 && !strings.EqualFold(name, "/purge") || strings.Count(name, "/") > 1 && strings.LastIndexByte(name, '/') != 2:
			o.operands = append(o.operands, slashed(arg))
		default:
			for letter := range strings.SplitSeq(strings.ToLower(name[1:]), "/") {
				o.flags = append(o.flags, flag{"/" + letter, value})
			}
		}
	}
	return o
}

// filesNamed expands wildcards. With recursive, each name is sought in every folder below its own.
func (c *call) filesNamed(names []string, recursive bool) (found []string) {
	for _, name := range names {
		if recursive && known(name) {
			name = path.Dir(name) + "/**/" + path.Base(name)
		}
		found = append(found, c.glob(c.cwd, []string{asGlob(strings.Replace(asLiteral(name), "*.*", "*", 1))})...)
	}
	return found
}

// runFindstr also covers the find of Windows.
func runFindstr(c *call, _ program) {
	o := slashOptions(c.args)
	files, silent := o.after(1), o.has("/m")
	if c.name == "find" {
		silent = o.has("/c")
	} else if o.has("/c /g") {
		files = o.operands
	}
	argv := []string{"-e", unknown}
	if silent {
		argv = append(argv, "-c")
	}
	c.name, c.args = "grep", slices.Concat(argv, []string{"--"}, c.filesNamed(files, o.has("/s")))
	runGrep(c, lookupProgram(c.name))
}

// runTreeCopy covers xcopy and robocopy, which copy what a folder holds.
func runTreeCopy(c *call, _ program) {
	if o := slashOptions(c.args); len(o.operands) > 1 && !o.has("/l") {
		c.touch(Write, o.operands[1])
	}
	c.status = status{opaque: true}
}

func (c *call) copyFiles(sources []string, dest string, move bool) {
	if c.name = "cp"; move {
		c.name = "mv"
	}
	c.args = slices.Concat([]string{"--"}, sources, []string{dest})
	runCopy(c, program{})
}

// rename gives a file another name in its own folder.
func (c *call) rename(name, to string) {
	if i := c.touch(Delete, name); i >= 0 {
		guard := c.guard
		c.guard = guard.needing(c.accesses[i].Path)
		c.touch(Write, name+"/../"+path.Base(slashed(to)))
		c.guard = guard
	}
}
