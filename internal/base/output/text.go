package output

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Heading prints a section's title after an empty line, in bold on a terminal.
// The title must be safe already.
func Heading(w io.Writer, title string) {
	if IsTerminal(w) && os.Getenv("NO_COLOR") == "" {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	fmt.Fprintf(w, "\n%s\n", title)
}

// Plural returns "1 session" or "2 sessions".
func Plural[N ~int | ~int64 | ~uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// ShortPath writes a skill's folder with ~ for home, and "(built in)" for none.
func ShortPath(home, dir string) string {
	switch rel, ok := paths.Within(home, dir); {
	case dir == "":
		return "(built in)"
	case rel == ".":
		return "~"
	case ok:
		return "~/" + rel
	}
	return dir
}

// Progress is a line on a terminal that shows how far long work has come.
// Elsewhere, and for work that ends quickly, it shows nothing.
type Progress struct {
	mu    sync.Mutex
	w     io.Writer
	label string
	due   time.Time
	drawn bool
}

// NewProgress starts the clock.
func NewProgress(w io.Writer, label string) *Progress {
	if !IsTerminal(w) {
		w = nil
	}
	return &Progress{w: w, label: label, due: time.Now().Add(200 * time.Millisecond)}
}

// Bytes redraws the line now and then. It is safe for concurrent use.
func (p *Progress) Bytes(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.w != nil && total > 0 && time.Now().After(p.due) {
		fmt.Fprintf(p.w, "\r\x1b[K%s: %d%% of %d MB", p.label, min(100, 100*done/total), total/1e6)
		p.due, p.drawn = time.Now().Add(100*time.Millisecond), true
	}
}

// Close removes the line.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.w, p.drawn = nil, false
}
