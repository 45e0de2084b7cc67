package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/exporters"
)

// StartTelemetry starts what the OTEL_ variables ask for, as a service named
// after the command. listen is the value of its --listen.
func StartTelemetry(cmd *cobra.Command, listen string) (*exporters.Telemetry, error) {
	logger := NewLogger(cmd)
	name := "skilltail-" + strings.TrimPrefix(cmd.Name(), "skilltail-")
	exporters, err := exporters.Start(cmd.Context(), exporters.Service{
		Name: name, Version: Version(), Logger: logger, SharesEnvironment: cmd.Name() != "ingest",
	})
	if err == nil && exporters.Metrics() != nil && listen == "" {
		logger.Warn("OTEL_METRICS_EXPORTER asks for a Prometheus route, but nothing listens; pass --listen 127.0.0.1:9464")
	}
	return exporters, err
}
