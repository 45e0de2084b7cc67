package page_test

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/skilltail/skilltail/dashboards/page"
)

// This serves the dashboards of an existing ClickHouse database, under a prefix
// of another program's server.
func ExampleOpen() {
	const address = "127.0.0.1:8080"
	dashboards, err := page.Open(context.Background(), page.Config{DSN: os.Getenv("CLICKHOUSE_DSN"), Listen: address})
	if err != nil {
		log.Fatal(err)
	}
	defer dashboards.Close()

	mux := http.NewServeMux()
	mux.Handle("/skills/", http.StripPrefix("/skills", dashboards))
	log.Print(http.ListenAndServe(address, mux))
}
