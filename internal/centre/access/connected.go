package access

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nats-io/jwt/v2"

	"github.com/skilltail/skilltail/internal/bus"
)

// ConnectedAs returns the public keys that are connected as a collector now. It
// finds a credential that no record holds, as after a restore from a backup.
func (c Centre) ConnectedAs(ctx context.Context, id string) ([]string, error) {
	account, _, err := c.Keys.account(collectors)
	if err != nil {
		return nil, err
	}
	servers, err := c.Keys.reach(ctx, c.URLs, c.CAFile)
	if err != nil {
		return nil, err
	}
	defer servers.close()
	question, err := json.Marshal(map[string]any{"auth": true, "acc": account.Subject, "filter_subject": bus.InboxPrefix(id) + ".>"})
	if err != nil {
		return nil, err
	}
	answers, err := askNodes(ctx, servers.conn, "$SYS.REQ.SERVER.PING.CONNZ", question, servers.nodes)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, data := range answers {
		var answer struct {
			Data struct{ Connections []struct{ JWT string } }
		}
		if err := json.Unmarshal(data, &answer); err != nil {
			return nil, fmt.Errorf("read a node's answer: %w", err)
		}
		for _, connection := range answer.Data.Connections {
			user, err := jwt.DecodeUserClaims(connection.JWT)
			if err == nil && user.Name == id && !slices.Contains(keys, user.Subject) {
				keys = append(keys, user.Subject)
			}
		}
	}
	return keys, nil
}
