package plugin_test

import (
	"log"

	"github.com/skilltail/skilltail/dashboards/plugin"
)

// This is the whole main function of the plugin's back end. Grafana starts the
// program, and passes it each data source's settings.
func ExampleServe() {
	if err := plugin.Serve(); err != nil {
		log.Fatal(err)
	}
}
