// Generate rewrites the Grafana files, in the folder that its argument names.
package main

import (
	"fmt"
	"os"

	"github.com/skilltail/skilltail/dashboards/internal/grafana"
)

//go:generate go run . ../../grafana

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate FOLDER")
		os.Exit(2)
	}
	if err := grafana.Write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(2)
	}
}
