// Command skilltail-collect is "skilltail collect" alone, for a collector that runs
// all day. Merely linking the NATS server starts a timer that wakes a process
// each second, and that has no switch, so this program links no server.
package main

import (
	"os"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/collect"
)

func main() {
	flags := new(cli.Flags)
	root := collect.NewCommand(flags)
	root.Use = collect.ProgramName
	cli.MakeRoot(root)
	flags.AddTo(root)
	os.Exit(cli.Execute(root))
}
