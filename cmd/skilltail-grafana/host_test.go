package main

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/grpcplugin"
	"github.com/grafana/grafana-plugin-sdk-go/genproto/pluginv2"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// TestMain makes the test binary the plugin, when it is started as one.
func TestMain(m *testing.M) {
	if os.Getenv(grpcplugin.MagicCookieKey) != "" {
		// Standard input ends when the tests do, however they were stopped.
		go func(tests *os.File) {
			_, _ = tests.Read(make([]byte, 1))
			os.Exit(0)
		}(os.Stdin)
		main()
		return
	}
	// go-plugin hands its own standard input to the child.
	stdin, held, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	defer held.Close()
	os.Stdin = stdin
	testenv.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// host is Grafana's side of the protocol, for one data source.
type host struct {
	client   goplugin.ClientProtocol
	settings backend.DataSourceInstanceSettings
}

// start runs the plugin as a child process, and points it at dsn.
func start(t *testing.T, dsn string) *host {
	t.Helper()
	process := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: goplugin.HandshakeConfig{MagicCookieKey: grpcplugin.MagicCookieKey, MagicCookieValue: grpcplugin.MagicCookieValue},
		VersionedPlugins: map[int]goplugin.PluginSet{grpcplugin.ProtocolVersion: {
			"data":        &grpcplugin.DataGRPCPlugin{},
			"diagnostics": &grpcplugin.DiagnosticsGRPCPlugin{},
			"resource":    &grpcplugin.ResourceGRPCPlugin{},
		}},
		Cmd:              exec.Command(must(os.Executable())),
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
	})
	t.Cleanup(process.Kill)
	h := &host{client: must(process.Client())}
	h.configure(dsn, nil)
	return h
}

// configure saves settings for dsn, with changes to any of them.
func (h *host) configure(dsn string, changes map[string]any) {
	address := must(url.Parse(dsn))
	password, _ := address.User.Password()
	values := map[string]any{
		"host": address.Hostname(), "port": address.Port(), "secure": false,
		"username": address.User.Username(), "database": strings.TrimPrefix(address.Path, "/"),
	}
	for key, value := range changes {
		if key == "password" {
			password = value.(string)
		} else {
			values[key] = value
		}
	}
	h.settings = backend.DataSourceInstanceSettings{
		ID: 1, UID: "skilltail", Updated: time.Unix(max(h.settings.Updated.Unix(), 0)+1, 0),
		JSONData: must(json.Marshal(values)), DecryptedSecureJSONData: map[string]string{"password": password},
	}
}

func (h *host) context() backend.PluginContext {
	return backend.PluginContext{PluginID: pluginID, DataSourceInstanceSettings: &h.settings}
}

func (h *host) send(t *testing.T, queries ...backend.DataQuery) backend.Responses {
	t.Helper()
	client := must(h.client.Dispense("data")).(grpcplugin.DataClient)
	request := backend.ToProto().QueryDataRequest(&backend.QueryDataRequest{PluginContext: h.context(), Queries: queries})
	return must(backend.FromProto().QueryDataResponse(must(client.QueryData(t.Context(), request)))).Responses
}

func (h *host) health(t *testing.T) *backend.CheckHealthResult {
	t.Helper()
	client := must(h.client.Dispense("diagnostics")).(grpcplugin.DiagnosticsClient)
	request := &pluginv2.CheckHealthRequest{PluginContext: backend.ToProto().PluginContext(h.context())}
	return backend.FromProto().CheckHealthResponse(must(client.CheckHealth(t.Context(), request)))
}

func (h *host) get(t *testing.T, path string) *pluginv2.CallResourceResponse {
	t.Helper()
	client := must(h.client.Dispense("resource")).(grpcplugin.ResourceClient)
	request := backend.ToProto().CallResourceRequest(&backend.CallResourceRequest{PluginContext: h.context(), Method: "GET", Path: path})
	return must(must(client.CallResource(t.Context(), request)).Recv())
}

// pluginID is what users' dashboards and provisioning files call the data source.
const pluginID = "skilltail-skilltail-datasource"
