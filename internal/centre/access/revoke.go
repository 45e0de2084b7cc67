package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/bus"
)

const (
	// answerWait is how long the nodes have to answer one request.
	answerWait = 5 * time.Second
	// NATS revokes what a key was issued before a time. No key is used twice, so
	// a time in the far future revokes it whatever the clocks say.
	forever = 9_999_999_999
)

// Revocation says how far a revocation has come.
type Revocation struct {
	// Credentials counts those that the id was ever given. All are revoked.
	Credentials int
	// Confirmed names the nodes that have stored it. The rest of the cluster's
	// Nodes fetch it from them once they are back.
	Confirmed []string
	Nodes     int
}

// Revoke ends every credential that a collector has been given so far, and its
// open connections. It is safe to repeat.
func (k Keys) Revoke(ctx context.Context, id, urls, caFile string) (Revocation, error) {
	local, _, err := k.account(collectors)
	if err != nil {
		return Revocation{}, err
	}
	options, err := bus.Security{CredsFile: k.path(systemCreds), CAFile: caFile}.Options()
	if err != nil {
		return Revocation{}, err
	}
	keys, err := k.issuedTo(id)
	if err != nil {
		return Revocation{}, err
	}
	conn, err := bus.Dial(urls, slog.New(slog.DiscardHandler), append(options, nats.Name("skilltail revoke"))...)
	if errors.Is(err, bus.ErrRefused) {
		return Revocation{}, fmt.Errorf("nothing was revoked: NATS refuses the keys in %s; check that its servers include that folder's %s", k, ServerConfig)
	} else if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	defer conn.Close()
	unlock, err := k.lock()
	if err != nil {
		return Revocation{}, err
	}
	defer unlock()

	nodes, err := clusterSize(ctx, conn)
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	// The folder may be an old backup, so keep what the servers have revoked too.
	stored, err := askNodes(ctx, conn, "$SYS.REQ.ACCOUNT."+local.Subject+".CLAIMS.LOOKUP", nil, nodes)
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	token, err := k.addRevocations(keys, stored)
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	confirmed, err := push(ctx, conn, token, len(stored))
	if err != nil {
		return Revocation{}, fmt.Errorf("the revocation may not be in force, so run this again: %w", err)
	}
	return Revocation{Credentials: len(keys), Confirmed: confirmed, Nodes: max(nodes, len(confirmed))}, nil
}

// addRevocations signs and saves the collectors' account with the keys revoked,
// and with the revocations of the servers' copies of it.
func (k Keys) addRevocations(keys []string, stored [][]byte) (string, error) {
	claims, _, err := k.account(collectors)
	if err != nil {
		return "", err
	}
	latest := claims.IssuedAt
	for _, token := range stored {
		if theirs, err := jwt.DecodeAccountClaims(string(token)); err == nil && theirs.Issuer == claims.Issuer {
			latest = max(latest, theirs.IssuedAt)
			for key, at := range theirs.Revocations {
				claims.RevokeAt(key, time.Unix(at, 0))
			}
		}
	}
	for _, key := range keys {
		claims.RevokeAt(key, time.Unix(forever, 0))
	}
	// Nodes tell the newer of two copies by the second in which it was signed.
	wait := time.Until(time.Unix(latest+1, 0))
	if wait > answerWait {
		return "", fmt.Errorf("the accounts were last signed at %s, which is in this machine's future; check its clock", time.Unix(latest, 0).UTC().Format(time.RFC3339))
	}
	time.Sleep(wait)
	token, err := k.sign(collectors, claims)
	if err != nil {
		return "", err
	}
	return token, k.writeServerConfig()
}

// push sends an account to the nodes, and returns the names of those that store it.
func push(ctx context.Context, conn *nats.Conn, token string, nodes int) ([]string, error) {
	answers, err := askNodes(ctx, conn, "$SYS.REQ.CLAIMS.UPDATE", []byte(token), nodes)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, data := range answers {
		var answer struct {
			Server struct{ Name string }
			Error  *struct{ Description string }
		}
		if err := json.Unmarshal(data, &answer); err != nil {
			return nil, fmt.Errorf("read a node's answer: %w", err)
		}
		if answer.Error != nil {
			return nil, fmt.Errorf("node %s: %s", answer.Server.Name, answer.Error.Description)
		}
		names = append(names, answer.Server.Name)
	}
	slices.Sort(names)
	return names, nil
}

// clusterSize counts the nodes, those that are down included.
func clusterSize(ctx context.Context, conn *nats.Conn) (int, error) {
	answers, err := askNodes(ctx, conn, "$SYS.REQ.SERVER."+conn.ConnectedServerId()+".JSZ", nil, 1)
	if err != nil {
		return 0, err
	}
	var answer struct {
		Data struct {
			Meta struct {
				Size int `json:"cluster_size"`
			} `json:"meta_cluster"`
		}
	}
	if err := json.Unmarshal(answers[0], &answer); err != nil {
		return 0, fmt.Errorf("read a node's answer: %w", err)
	}
	return max(1, answer.Data.Meta.Size), nil
}

// askNodes returns the answers to a request: as many as wanted, or those that
// came in time, but at least one.
func askNodes(ctx context.Context, conn *nats.Conn, subject string, data []byte, want int) ([][]byte, error) {
	inbox, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // the connection is about to close
	if err := conn.PublishRequest(subject, inbox.Subject, data); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	var answers [][]byte
	for len(answers) < want {
		message, err := inbox.NextMsgWithContext(ctx)
		if errors.Is(err, context.DeadlineExceeded) && len(answers) > 0 {
			break
		} else if err != nil {
			return nil, fmt.Errorf("no NATS node answers on %s: %w; each needs a resolver of type full", subject, err)
		}
		answers = append(answers, message.Data)
	}
	return answers, nil
}
