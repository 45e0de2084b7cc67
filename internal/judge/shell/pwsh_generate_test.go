//go:build unix

package shell

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The scratch folder's layout. Commands read and run the files of skills, and
// change only those of out, so that a marker always stands for its own file.
const (
	scratchHome = "home"
	scratchWork = "home/src/work"
)

var (
	scratchDocs = []string{
		scratchWork + "/skills/a/SKILL.md", scratchWork + "/skills/a/notes.txt", scratchWork + "/skills/a/ref/api.md",
		scratchWork + "/skills/b/SKILL.md", scratchWork + "/skills/b/it's here.md", scratchWork + "/skills/c d/SKILL.md",
		scratchHome + "/.agents/skills/e/SKILL.md",
	}
	scratchScripts = []string{scratchWork + "/skills/a/run.ps1", scratchWork + "/skills/c d/check.ps1", scratchHome + "/.agents/skills/e/go.ps1"}
	scratchOld     = []string{scratchWork + "/out/old.md", scratchWork + "/out/old one.txt", scratchWork + "/out/sub/deep.md"}
	scratchFiles   = slices.Concat(scratchDocs, scratchScripts, scratchOld,
		[]string{scratchWork + "/skills/b/[id].txt", scratchWork + "/out/into/kept.txt"})
)

// scratchPaths gives the paths that each placeholder of the grammar stands for.
var scratchPaths = map[string][]string{
	"doc":     scratchDocs,
	"file":    append(slices.Clone(scratchDocs), scratchWork+"/skills/a/none.md"),
	"missing": {scratchWork + "/skills/a/none.md", scratchWork + "/skills/none/SKILL.md"},
	"odd":     {scratchWork + "/skills/b/[id].txt"},
	"dir":     {scratchWork + "/skills/a", scratchWork + "/skills/b", scratchWork + "/skills/c d", scratchHome + "/.agents/skills/e"},
	"skills":  {scratchWork + "/skills", scratchHome + "/.agents/skills"},
	"wild": {
		scratchWork + "/skills/*/SKILL.md", scratchWork + "/skills/a/*.md", scratchWork + "/skills/?/SKILL.md", scratchWork + "/skills/[ab]/SKILL.md",
		scratchWork + "/skills/a/skill.*", scratchWork + "/skills/**/*.md", scratchHome + "/*/skills/*/SKILL.md",
	},
	"script":  append(slices.Clone(scratchScripts), scratchWork+"/skills/a/none.ps1"),
	"new":     {scratchWork + "/out/new.md", scratchWork + "/out/sub/new one.txt"},
	"old":     scratchOld,
	"target":  {scratchWork + "/out/new.md", scratchWork + "/out/new one.txt", scratchOld[0], scratchOld[2], scratchWork + "/out/none/new.md"},
	"olddir":  {scratchWork + "/out/sub"},
	"newdir":  {scratchWork + "/out/fresh"},
	"into":    {scratchWork + "/out/into"},
	"oldwild": {scratchWork + "/out/*.md", scratchWork + "/out/old*"},
}

//go:embed testdata/powershell.grammar
var grammarText string

// grammar holds the choices for each placeholder that is not a path.
var grammar = func() map[string][]string {
	rules, name := map[string][]string{}, ""
	for _, line := range lines(grammarText) {
		if choice, ok := strings.CutPrefix(line, "\t"); ok {
			rules[name] = append(rules[name], strings.ReplaceAll(choice, "¶", "\n"))
		} else if line != "" && line[0] != '#' {
			name = line
		}
	}
	return rules
}()

var placeholder = regexp.MustCompile(`<[a-z]+(:[a-z]+)?>`)

type generatedCommand struct {
	text string
	// deletesListed is set if it removes or moves the files that a listing finds.
	deletesListed bool
}

type generator struct {
	generatedCommand
	random *rand.Rand
	// root is the scratch folder, and location the shell's folder within it.
	root, location string
	// assignments set the variables that paths use. They come first and can't
	// fail, since an empty variable would make a path leave the scratch folder.
	assignments []string
}

func generateCommand(random *rand.Rand, root string) generatedCommand {
	g := &generator{random: random, root: root, location: scratchWork}
	body := g.expand("<command>")
	g.text = strings.Join(append(g.assignments, body), g.pick("; ", "\n"))
	return g.generatedCommand
}

func (g *generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// expand fills in the placeholders from left to right.
func (g *generator) expand(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		name, mode, _ := strings.Cut(strings.Trim(match, "<>"), ":")
		switch {
		case name == "back":
			g.location = scratchWork
			return ""
		case grammar[name] != nil:
			g.deletesListed = g.deletesListed || name == "sweep"
			return g.expand(g.pick(grammar[name]...))
		}
		file := g.pick(scratchPaths[name]...)
		switch mode {
		case "net":
			fromStart, _ := filepath.Rel(scratchWork, file) // .NET doesn't follow Set-Location
			return g.pick(singleQuoted(g.root+"/"+file), singleQuoted(fromStart), g.joined(file))
		case "value":
			return g.value(file)
		case "enter":
			defer func() { g.location = file }()
		}
		return g.argument(file)
	})
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (g *generator) relative(file string) string {
	name, _ := filepath.Rel(g.location, file) // both are relative to the root
	if name[0] != '.' && (g.random.IntN(3) == 0 || strings.HasSuffix(name, ".ps1")) {
		return "./" + name
	}
	return name
}

func (g *generator) slashes(name string) string {
	return strings.ReplaceAll(name, "/", g.pick("/", `\`))
}

func (g *generator) joined(file string) string {
	return "(Join-Path $HOME " + singleQuoted(strings.TrimPrefix(file, scratchHome+"/")) + ")"
}

// argument spells a path as a command's argument.
func (g *generator) argument(file string) string {
	if g.random.IntN(2) == 0 {
		return g.value(file)
	}
	inHome := strings.TrimPrefix(file, scratchHome)
	name := g.pick(g.relative(file), g.relative(file), g.relative(file), "~"+inHome, "$HOME"+inHome, "$env:USERPROFILE"+inHome)
	return strings.NewReplacer(" ", "` ", "'", "`'").Replace(g.slashes(name))
}

// value spells a path as an expression.
func (g *generator) value(file string) string {
	name, inHome := g.slashes(g.relative(file)), g.slashes(strings.TrimPrefix(file, scratchHome))
	dir, base := g.relative(path.Dir(file)), path.Base(file)
	if strings.HasSuffix(base, ".ps1") {
		dir = "./" + dir // outside Windows, a\b.ps1 is taken for a module's command
	}
	dir = singleQuoted(g.slashes(dir))
	variable := fmt.Sprintf("p%d", len(g.assignments))
	assign := func(value string) { g.assignments = append(g.assignments, "$"+variable+" = "+value) }
	switch g.random.IntN(8) {
	case 0:
		assign(g.pick(singleQuoted(name), g.joined(file)))
		return g.pick("$"+variable, `"$`+variable+`"`, "$"+strings.ToUpper(variable))
	case 1:
		assign(dir)
		return fmt.Sprintf(g.pick(`"$%s/%s"`, `"${%s}\%s"`, `"$($%s)/%s"`, `(Join-Path $%s "%s")`, `($%s + "/%s")`, `("{0}/{1}" -f $%s, "%s")`), variable, base)
	case 2:
		return fmt.Sprintf(g.pick(`(Join-Path %s "%s")`, `(Join-Path -Path %s -ChildPath "%s")`, `([IO.Path]::Combine(%s, "%s"))`), dir, base)
	case 3:
		return `"` + g.pick("$HOME", "$env:USERPROFILE", "${env:HOME}", "~") + inHome + `"`
	case 4:
		return g.pick(singleQuoted(g.root+"/"+file), `"$PWD/`+name+`"`, `"$(Get-Location)/`+name+`"`)
	}
	return g.pick(singleQuoted(name), `"`+name+`"`)
}
