package up

import (
	"path/filepath"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/centre/embedded"
)

// broker is the pipeline's NATS, and the way in.
type broker struct {
	url     string
	options []nats.Option
	close   func()
}

// openBroker starts a server in the data folder, unless config names an outside one.
func (c *Claim) openBroker(config Config) (*broker, error) {
	if config.NATS != "" {
		if config.ClickHouse == "" {
			config.Logger.Warn("events that other collectors send to this NATS will be stored on this machine; pass --clickhouse too if it is shared")
		}
		return &broker{url: config.NATS, close: func() {}}, nil
	}
	if config.Fleet != nil {
		return c.openFleetBroker(*config.Fleet, config.CollectorID, config.Logger)
	}
	if c.hasServedFleet() {
		config.Logger.Warn("this data folder has served a fleet, whose machines keep their events until --fleet is given again")
	}
	server, err := embedded.StartNATS(filepath.Join(c.dir, natsFolder), config.Logger)
	if err != nil {
		return nil, err
	}
	return &broker{url: server.URL(), close: server.Close}, nil
}
