package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/skilltail/skilltail/internal/centre/store"
)

// scalar is a setting of any JSON type, as text. Provisioning gives a string
// for a port or a switch that came from the environment.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(s)) != nil {
		*s = scalar(raw)
	}
	return nil
}

// dsnOf returns the DSN for a data source's settings. No error quotes the host,
// where someone may have pasted a DSN with its password.
func dsnOf(settings backend.DataSourceInstanceSettings) (string, error) {
	var config struct{ Host, Port, Username, Database, Secure scalar }
	if len(settings.JSONData) > 0 && json.Unmarshal(settings.JSONData, &config) != nil {
		return "", errors.New("jsonData must be an object with host, port, username, database and secure")
	}
	host := strings.Trim(string(config.Host), "[] ")
	if host == "" {
		return "", errors.New("no host is set; enter the ClickHouse server's name in the data source's settings")
	}
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/@?#, ") {
		return "", errors.New("the host must be a bare name or address; the port, user and password have settings of their own")
	}
	secure, err := strconv.ParseBool(cmp.Or(string(config.Secure), "false"))
	if err != nil {
		return "", fmt.Errorf("secure is %q; write true or false", config.Secure)
	}
	port, options := "9000", ""
	if secure {
		port, options = "9440", "secure=true"
	}
	port = cmp.Or(string(config.Port), port)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", fmt.Errorf("the port is %q; write the number of ClickHouse's native port, such as 9000", port)
	}
	dsn := url.URL{
		Scheme:   "clickhouse",
		User:     url.UserPassword(cmp.Or(string(config.Username), "default"), settings.DecryptedSecureJSONData["password"]),
		Host:     net.JoinHostPort(host, port),
		Path:     "/" + cmp.Or(string(config.Database), store.DefaultDatabase),
		RawQuery: options,
	}
	return dsn.String(), nil
}
