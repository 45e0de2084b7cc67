package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

var errNoPayload = errors.New(
	`the input is not a JSON object; this command is for an agent to run, see "skilltail hook install"`)

// awaitPayload returns as soon as one JSON value is whole, since an agent may
// keep the pipe open.
func awaitPayload(input io.Reader, wait time.Duration) (jsonl.Value, error) {
	limited := &io.LimitedReader{R: input, N: jsonl.MaxLineBytes}
	var data json.RawMessage
	decoded := make(chan error, 1)
	go func() { decoded <- json.NewDecoder(limited).Decode(&data) }()
	var err error
	select {
	case err = <-decoded:
	case <-time.After(wait):
		return jsonl.Value{}, fmt.Errorf("no whole payload came within %s", wait)
	}

	// A syntax error is not passed on, as it quotes the payload.
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case err != nil && limited.N == 0:
		return jsonl.Value{}, fmt.Errorf("the payload is larger than %d MiB", jsonl.MaxLineBytes>>20)
	case malformed || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return jsonl.Value{}, errNoPayload
	case err != nil:
		return jsonl.Value{}, fmt.Errorf("the payload can't be read: %w", err)
	}
	payload := jsonl.Parse(data)
	if !payload.IsObject() {
		return payload, errNoPayload
	}
	return payload, nil
}
