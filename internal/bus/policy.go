package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/base/pushed"
)

// policyTimeout is short, since "collect --once" waits for it and the next question is soon.
const policyTimeout = 8 * time.Second

var errNoPolicyDesk = errors.New(`nothing at the centre answers requests for a policy; "skilltail ingest" is down, or older than this release`)

// PolicyAsker returns a function, for one goroutine, that asks the centre for this
// collector's policy. CredsFile is the one that the publisher connects with, if any.
func (p *Publisher) PolicyAsker(credsFile string) pushed.Ask {
	var denial error
	return func(ctx context.Context, question pushed.Question) (pushed.Answer, error) {
		// A forbidden request would only time out, and fill the server's log.
		if credential, err := ReadCredential(credsFile); err == nil && !credential.MayAskForPolicy() {
			return pushed.Answer{}, fmt.Errorf(`the credential is too old to ask for a policy; get a new one from "skilltail enroll %s"`, p.collector)
		}
		if denial != nil {
			return pushed.Answer{}, denial
		}
		answer, err := p.askPolicy(ctx, question)
		if credsFile == "" && errors.Is(err, nats.ErrPermissionViolation) {
			denial = fmt.Errorf("the NATS user may not publish to %s; allow that, and restart the collector", PolicySubject(p.collector))
			err = denial
		}
		return answer, err
	}
}

func (p *Publisher) askPolicy(ctx context.Context, question pushed.Question) (answer pushed.Answer, err error) {
	js, err := p.link.ready()
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, policyTimeout)
	defer cancel()
	request, _ := json.Marshal(question) // plain values always encode
	reply, err := js.Conn().RequestWithContext(ctx, PolicySubject(p.collector), request)
	if errors.Is(err, nats.ErrNoResponders) {
		return answer, errNoPolicyDesk
	} else if err != nil {
		return answer, fmt.Errorf("ask for the policy: %w", p.link.blame(js, err))
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return pushed.Answer{}, fmt.Errorf("read the centre's answer: %w", err)
	}
	return answer, nil
}
