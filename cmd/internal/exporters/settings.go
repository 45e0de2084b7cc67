package exporters

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
)

const eventsVariable = "SKILLTAIL_OTEL_EVENTS"

// export says where one signal goes. Its zero value is nowhere.
type export struct{ otlp, grpc, prometheus bool }

type settings struct{ traces, metrics, events export }

// readSettings leaves the other OTEL_ variables to the SDK. Its errors quote no
// value, since a misplaced one may be a secret.
// Tolerate is given each mistake that only turns a signal off, and returns it or nil.
func readSettings(tolerate func(error) error) (s settings, err error) {
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return s, nil
	}
	if s.traces, err = readExport("TRACES"); tolerate(err) != nil {
		return s, err
	}
	if s.metrics, err = readExport("METRICS"); tolerate(err) != nil {
		return s, err
	}
	wanted, err := strconv.ParseBool(cmp.Or(os.Getenv(eventsVariable), "false"))
	if err != nil {
		return s, fmt.Errorf("%s must be true or false", eventsVariable)
	}
	if !wanted {
		return s, nil
	}
	if s.events, err = readExport("LOGS"); err == nil && !s.events.otlp {
		err = fmt.Errorf("%s is set, but logs have nowhere to go; set OTEL_EXPORTER_OTLP_ENDPOINT, and leave OTEL_LOGS_EXPORTER unset", eventsVariable)
	}
	return s, err
}

func readExport(signal string) (e export, err error) {
	variable := "OTEL_" + signal + "_EXPORTER"
	endpointVariable, endpoint := otlpSetting(signal, "ENDPOINT")
	names := strings.ToLower(strings.TrimSpace(os.Getenv(variable)))
	if names == "" && endpoint != "" {
		names = "otlp"
	}
	for name := range strings.SplitSeq(names, ",") {
		switch name = strings.TrimSpace(name); {
		case name == "" || name == "none":
		case name == "otlp":
			e.otlp = true
		case name == "prometheus" && signal == "METRICS":
			e.prometheus = true
		default:
			return export{}, fmt.Errorf("%s names an exporter that skilltail lacks; use otlp, none, or for metrics prometheus", variable)
		}
	}
	if !e.otlp {
		return e, nil
	}
	// The SDK would fall back to localhost without failing.
	if address, err := url.Parse(endpoint); endpoint != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return export{}, fmt.Errorf("%s is malformed; write http://HOST:PORT or https://HOST:PORT", endpointVariable)
	}
	switch variable, protocol := otlpSetting(signal, "PROTOCOL"); protocol {
	case "", "http/protobuf":
	case "grpc":
		e.grpc = true
	default:
		return export{}, fmt.Errorf("%s must be http/protobuf or grpc", variable)
	}
	return e, nil
}

// otlpSetting prefers a signal's own variable to the one that all share.
func otlpSetting(signal, name string) (variable, value string) {
	if variable = "OTEL_EXPORTER_OTLP_" + signal + "_" + name; os.Getenv(variable) == "" {
		variable = "OTEL_EXPORTER_OTLP_" + name
	}
	return variable, strings.TrimSpace(os.Getenv(variable))
}
