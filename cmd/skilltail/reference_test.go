package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referenceFile = "../../docs/commands.md"

var update = flag.Bool("update", false, "rewrite docs/commands.md from the commands")

const referenceHead = `<!-- Generated from the commands by "make docs". Edit their help, not this file. -->

# Commands

This is the text of each command's ` + "`--help`" + `. A command exits with 0 when all is well, with 1 when it ran and found
something to fail on, and with 2 when it could not do its work.

`

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := reference()
	if *update {
		if err := os.WriteFile(referenceFile, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	// Git may check the file out with Windows' line ends.
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error(`docs/commands.md is stale: run "make docs"`)
	}
}

func TestCommandReferenceIsTheSameOnEveryMachine(t *testing.T) {
	want := reference()
	t.Chdir(t.TempDir())
	for _, variable := range []string{
		"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME",
		"SKILLTAIL_NATS", "SKILLTAIL_CLICKHOUSE", "SKILLTAIL_TOKEN", "SKILLTAIL_WEBHOOK",
	} {
		t.Setenv(variable, t.TempDir())
	}
	if reference() != want {
		t.Error("a command's help shows a value from the environment; describe the default in words")
	}
}

// reference renders docs/commands.md.
func reference() string {
	root := newRootCommand()
	visible := visibleCommands(root)

	var page strings.Builder
	page.WriteString(referenceHead)
	page.WriteString("| Command | Purpose |\n|---|---|\n")
	for _, cmd := range visible {
		name := commandName(cmd)
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), tableCell(cmd.Short))
	}

	page.WriteString("\n## Shared flags\n\nEvery command accepts these.\n")
	writeFlags(&page, root.PersistentFlags())

	for _, cmd := range visible {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```text\n%s\n", commandName(cmd), cmd.Short, cmd.UseLine())
		if cmd.Long != "" {
			fmt.Fprintf(&page, "\n%s\n", strings.TrimSpace(cmd.Long))
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\nExamples:\n%s\n", cmd.Example)
		}
		page.WriteString("```\n")
		writeFlags(&page, cmd.LocalFlags())
	}
	return page.String()
}

// visibleCommands lists the commands that help shows, each before its own subcommands.
func visibleCommands(parent *cobra.Command) (visible []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			visible = append(visible, cmd)
			visible = append(visible, visibleCommands(cmd)...)
		}
	}
	return visible
}

func commandName(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
}

func writeFlags(page *strings.Builder, flags *pflag.FlagSet) {
	if flags.HasAvailableFlags() {
		fmt.Fprintf(page, "\n```text\n%s```\n", flags.FlagUsagesWrapped(120))
	}
}

func tableCell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
