package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const postTimeout = 10 * time.Second

// receiver is somewhere to post incidents as JSON.
type receiver struct {
	// name is its key in the state file.
	name string
	url  string
	// repeat is set if it must be told again for as long as an incident fires.
	repeat bool
	// batch is how many incidents fit in a message.
	batch   int
	message func(batch []*incident, now time.Time) any
}

// due returns what the receiver must be told, in batches, critical ones first.
func (r receiver) due(incidents []*incident) [][]*incident {
	var urgent, others []*incident
	for _, each := range incidents {
		switch news := each.Told[r.name] != each.status(); {
		case !news && (!r.repeat || each.status() == resolved):
		case each.rule.Severity == "critical":
			urgent = append(urgent, each)
		default:
			others = append(others, each)
		}
	}
	return slices.Collect(slices.Chunk(append(urgent, others...), r.batch))
}

func checkURL(what, address, example string) error {
	parsed, err := url.Parse(address)
	if address == "" || err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https") {
		return nil
	}
	return fmt.Errorf("%s is not an HTTP URL; write one such as %s", what, example)
}

// post's errors hold neither the address nor the answer's body, which may echo it.
func post(ctx context.Context, address string, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	// A post that has begun is seen through, or a restart would repeat it.
	if err := ctx.Err(); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(context.WithoutCancel(ctx), http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout: postTimeout,
		// Following a redirect would turn the post into a GET that seems to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		return fmt.Errorf("it answered %d %s; if that lasts, check its address", code, http.StatusText(code))
	}
	return nil
}

func withoutURL(err error) error {
	var wrapper *url.Error
	if errors.As(err, &wrapper) {
		return wrapper.Err
	}
	return err
}
