package shell

import (
	"slices"
	"strconv"
	"strings"
)

// Words, variables and streams are plain strings in which control bytes stand
// for what is not literal text. So a file's content is followed through
// quoting, assignment and echo with no further bookkeeping.
const (
	// unknown stands for text that only running the command would tell.
	unknown = "\x00"
	// contentOpen and contentClose enclose the index of an access, and stand
	// for the content that it yields.
	contentOpen  = "\x01"
	contentClose = "\x02"
	// These stand for an unquoted *, ? and [.
	globStar  = "\x03"
	globAny   = "\x04"
	globClass = "\x05"
)

func content(access int) string { return contentOpen + strconv.Itoa(access) + contentClose }

// contents returns the accesses whose content s holds.
func contents(s string) []int {
	var found []int
	for {
		_, rest, ok := strings.Cut(s, contentOpen)
		if !ok {
			return found
		}
		var number string
		number, s, _ = strings.Cut(rest, contentClose)
		if i, err := strconv.Atoi(number); err == nil && i >= 0 {
			found = append(found, i)
		}
	}
}

// blur returns unknown text that holds the same files' content as s.
func blur(s string) string {
	found := contents(s)
	slices.Sort(found)
	var b strings.Builder
	for _, i := range slices.Compact(found) {
		b.WriteString(content(i))
	}
	return b.String() + unknown
}

func known(s string) bool  { return !holdsMarker(s, unknown, contentClose) }
func isGlob(s string) bool { return holdsMarker(s, globStar, globClass) }

// holdsMarker reports whether s holds any of the markers from first to last.
func holdsMarker(s, first, last string) bool {
	lowest, span := first[0], last[0]-first[0]
	for i := range len(s) {
		if s[i]-lowest <= span {
			return true
		}
	}
	return false
}

func translate(s, from, to string) string {
	if !slices.ContainsFunc([]byte(from), func(c byte) bool { return strings.IndexByte(s, c) >= 0 }) {
		return s
	}
	b := []byte(s)
	for i, c := range b {
		if j := strings.IndexByte(from, c); j >= 0 {
			b[i] = to[j]
		}
	}
	return string(b)
}

func asGlob(s string) string { return translate(s, "*?[", globStar+globAny+globClass) }
func asLiteral(s string) string {
	if !isGlob(s) {
		return s
	}
	return translate(s, globStar+globAny+globClass, "*?[")
}

// unmarked disarms bytes of outside text that would be taken for markers.
func unmarked(s string) string {
	if !holdsMarker(s, unknown, globClass) {
		return s
	}
	return translate(s, unknown+contentOpen+contentClose+globStar+globAny+globClass, "??????")
}

// display renders a word for a policy's patterns, with ? for what is unknown.
func display(s string) string {
	if !holdsMarker(s, unknown, globClass) {
		return s
	}
	for _, i := range contents(s) {
		s = strings.Replace(s, content(i), unknown, 1)
	}
	return translate(asLiteral(s), unknown, "?")
}

func lines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

func joinLines(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return strings.Join(list, "\n") + "\n"
}

// among reports whether word is in a list separated by single spaces.
func among(word, list string) bool {
	for from := 0; word != ""; from++ {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		from += i
		if end := from + len(word); (from == 0 || list[from-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// A stream is what flows through a file descriptor. The nil stream is /dev/null.
type stream struct {
	chunks []chunk
	size   int
}

// A chunk is text, or a listing that costs I/O and is made only if it is used.
// A listing never holds a file's content.
type chunk struct {
	text    string
	listing func() string
}

func streamOf(text string) *stream {
	s := new(stream)
	s.write(text)
	return s
}

func (s *stream) write(text string) {
	if s == nil || text == "" {
		return
	}
	if s.size += len(text); s.size > maxValueBytes {
		text = blur(text)
	}
	s.chunks = append(s.chunks, chunk{text: text})
}

func (s *stream) writeLater(listing func() string) {
	if s != nil {
		s.chunks = append(s.chunks, chunk{listing: listing})
	}
}

// take empties s, and returns what it held.
func (s *stream) take() *stream {
	if s == nil {
		return nil
	}
	held := *s
	*s = stream{}
	return &held
}

// held returns the text without making any listing.
func (s *stream) held() string { return s.join(false) }

func (s *stream) text() string { return s.join(true) }

func (s *stream) join(listings bool) string {
	if s == nil {
		return ""
	}
	if len(s.chunks) == 1 && s.chunks[0].listing == nil {
		return s.chunks[0].text
	}
	var b strings.Builder
	for _, c := range s.chunks {
		if c.listing != nil && listings && b.Len() < maxValueBytes {
			b.WriteString(c.listing())
		}
		b.WriteString(c.text)
	}
	return b.String()
}

// streams are a command's stdin, stdout and stderr.
type streams struct{ in, out, err *stream }
