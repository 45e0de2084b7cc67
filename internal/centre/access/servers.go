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

// answerWait is how long the nodes have to answer one request.
const answerWait = 5 * time.Second

// servers is a connection that changes accounts. It holds the folder's lock.
type servers struct {
	keys   Keys
	conn   *nats.Conn
	nodes  int
	unlock func()
}

func (k Keys) reach(ctx context.Context, urls, caFile string) (*servers, error) {
	conn, err := k.dial(systemCreds, urls, caFile)
	if err != nil {
		return nil, err
	}
	s := &servers{keys: k, conn: conn}
	if s.nodes, err = clusterSize(ctx, conn); err == nil {
		s.unlock, err = k.lock()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (k Keys) dial(creds, urls, caFile string) (*nats.Conn, error) {
	if _, err := k.read(creds); err != nil {
		return nil, err
	}
	options, err := bus.Security{CredsFile: k.path(creds), CAFile: caFile}.Options()
	if err != nil {
		return nil, err
	}
	conn, err := bus.Dial(urls, slog.New(slog.DiscardHandler), append(options, nats.Name("skilltail administrator"))...)
	if errors.Is(err, bus.ErrRefused) {
		return nil, fmt.Errorf("NATS refuses the keys in %s; check that its servers include that folder's %s", k, ServerConfig)
	} else if errors.Is(err, nats.ErrNoServers) {
		return nil, fmt.Errorf(`%w; start "skilltail up --fleet" or the cluster, or name other addresses with --nats`, err)
	}
	return conn, err
}

func (s *servers) close() {
	s.unlock()
	s.conn.Close()
}

// lookUp returns an account as each node that answers has it.
func (s *servers) lookUp(ctx context.Context, name entity) ([]*jwt.AccountClaims, error) {
	local, _, err := s.keys.account(name)
	if err != nil {
		return nil, err
	}
	answers, err := askNodes(ctx, s.conn, "$SYS.REQ.ACCOUNT."+local.Subject+".CLAIMS.LOOKUP", nil, s.nodes)
	if err != nil {
		return nil, err
	}
	var copies []*jwt.AccountClaims
	for _, token := range answers {
		theirs, err := jwt.DecodeAccountClaims(string(token))
		if err != nil || theirs.Issuer != local.Issuer {
			theirs = jwt.NewAccountClaims(local.Subject)
		}
		copies = append(copies, theirs)
	}
	return copies, nil
}

// amend changes, signs and saves an account. The folder may be an old backup, so
// it keeps what the servers' copies have gained.
func (k Keys) amend(name entity, copies []*jwt.AccountClaims, change func(*jwt.AccountClaims)) (string, error) {
	claims, _, err := k.account(name)
	if err != nil {
		return "", err
	}
	latest := claims.IssuedAt
	for _, theirs := range copies {
		latest = max(latest, theirs.IssuedAt)
		absorb(claims, theirs)
	}
	change(claims)
	// Nodes tell the newer of two copies by the second in which it was signed.
	wait := time.Until(time.Unix(latest+1, 0))
	if wait > answerWait {
		return "", fmt.Errorf("the accounts were last signed at %s, which is in this machine's future; check its clock", time.Unix(latest, 0).UTC().Format(time.RFC3339))
	}
	time.Sleep(wait)
	token, err := k.sign(name, claims)
	if err != nil {
		return "", err
	}
	return token, k.writeServerConfig()
}

func absorb(claims, theirs *jwt.AccountClaims) {
	for key, at := range theirs.Revocations {
		claims.RevokeAt(key, time.Unix(at, 0))
	}
	for key := range theirs.SigningKeys {
		admitDesk(claims, key)
	}
	for _, service := range theirs.Imports {
		if !imports(claims, service.Subject) {
			claims.Imports.Add(service)
		}
	}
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
