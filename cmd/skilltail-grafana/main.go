// Command skilltail-grafana is the back end of the Grafana data source plugin.
// Grafana starts it, under the name that `make plugin` gives it.
package main

import (
	"fmt"
	"os"

	"github.com/skilltail/skilltail/dashboards/plugin"
)

func main() {
	if err := plugin.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "skilltail-grafana:", err)
		os.Exit(2)
	}
}
