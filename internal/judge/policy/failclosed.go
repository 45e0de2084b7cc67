package policy

import (
	"bytes"
	"slices"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/pushed"
)

// AsksToFailClosed reports whether a text that is held has a line that sets fail_closed.
func (h Held) AsksToFailClosed() bool {
	return slices.ContainsFunc(h.InForce(), func(v pushed.Version) bool { return AsksToFailClosed([]byte(v.Text)) })
}

// AsksToFailClosed reports whether a file that doesn't parse as a whole has a
// line that sets fail_closed. Otherwise a typo would switch off both the rules
// and the setting that is there for when they can't be checked.
func AsksToFailClosed(data []byte) bool {
	for line := range bytes.Lines(disk.PlainText(data)) {
		if bytes.HasPrefix(bytes.ToLower(line), []byte("fail")) {
			if p, err := Parse(FileName, line); err == nil && p.FailClosed {
				return true
			}
		}
	}
	return false
}
