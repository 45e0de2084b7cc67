//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A model answers from a script, in every dialect that dialects lists. Its URL
// has no path, and it takes any key and any model's name.
type model struct {
	*httptest.Server
	t   *testing.T
	log io.Writer

	mu            sync.Mutex
	conversations []*conversation
	// sent holds every text of every request.
	sent strings.Builder
}

// A conversation is one prompt's script, and what the agent made of it.
type conversation struct {
	model  *model
	number int
	prompt string
	calls  []call
	// requests[i] holds the texts of the request that followed i calls.
	requests [][]string
}

// A reply is a call, or else the words that end the turn.
type reply struct {
	id   string
	call *call
}

const lastWords = "Done."

func newModel(t *testing.T, logFile string) *model {
	log, err := os.Create(logFile)
	must(t, err)
	m := &model{t: t, log: log}
	m.Server = httptest.NewServer(m)
	t.Cleanup(func() {
		m.Close()
		log.Close()
	})
	return m
}

// expect scripts the answer to a prompt. Where a request holds several prompts,
// the one that was scripted last is answered.
func (m *model) expect(prompt string, calls []call) *conversation {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := &conversation{model: m, number: len(m.conversations), prompt: prompt, calls: calls}
	m.conversations = append(m.conversations, c)
	return c
}

// wasSent reports whether any request held the text, even one for a title or a summary.
func (m *model) wasSent(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Contains(m.sent.String(), text)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(dialects, func(d dialect) bool { return strings.HasSuffix(r.URL.Path, d.pathEnd) })
	if i < 0 || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	var request object
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		m.t.Errorf("the model can't read a request for %s: %v", r.URL.Path, err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	dialects[i].send(w, request, m.answer(request))
}

// answer goes by the calls that the request already holds, so a retry gets the same reply.
func (m *model) answer(request object) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintln(m.log, encode(request))
	texts := textsOf(request)
	whole := strings.Join(texts, "\n")
	m.sent.WriteString(whole)
	if offersTools(request, texts) {
		for _, c := range slices.Backward(m.conversations) {
			if strings.Contains(whole, c.prompt) {
				return c.next(texts, whole)
			}
		}
	}
	return reply{id: fmt.Sprint("aside", m.sent.Len())}
}

// offersTools tells a turn from housekeeping, such as naming the session.
// The Responses API may list them in an item of the input.
func offersTools(request object, texts []string) bool {
	return len(textsOf(request["tools"])) > 0 || slices.Contains(texts, "additional_tools")
}

func (c *conversation) next(texts []string, whole string) reply {
	made := 0
	for made < len(c.calls) && strings.Contains(whole, c.id(made)) {
		made++
	}
	if made == len(c.requests) {
		c.requests = append(c.requests, texts)
	}
	if made == len(c.calls) {
		return reply{id: c.id(made)}
	}
	return reply{id: c.id(made), call: &c.calls[made]}
}

// id has only letters and digits, which no agent rewrites.
func (c *conversation) id(step int) string { return fmt.Sprintf("call%02dstep%02d", c.number, step) }

func (c *conversation) isOver() bool {
	c.model.mu.Lock()
	defer c.model.mu.Unlock()
	return len(c.requests) > len(c.calls)
}

// opening returns all that the model was sent before its first call.
func (c *conversation) opening() string {
	c.model.mu.Lock()
	defer c.model.mu.Unlock()
	return strings.Join(c.requests[0], "\n")
}

// after returns what was new in the request that followed a call. Agents put a
// skill's text or a hook's words in the result, or in a message beside it.
func (c *conversation) after(step int) string {
	c.model.mu.Lock()
	defer c.model.mu.Unlock()
	known := map[string]int{}
	for _, text := range c.requests[step] {
		known[text]++
	}
	var news []string
	for _, text := range c.requests[step+1] {
		known[text]--
		if known[text] < 0 {
			news = append(news, text)
		}
	}
	return strings.Join(news, "\n")
}

// textsOf returns the strings in a JSON value, at any depth.
func textsOf(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	case object:
		for _, member := range value {
			texts = append(texts, textsOf(member)...)
		}
	}
	return texts
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // scripts hold only JSON's own types
	}
	return string(text)
}
