package safetext

import "strings"

// Diff returns a unified diff with each line made safe as by Line, but for its indentation.
func Diff(diff string) string {
	var safe strings.Builder
	for line := range strings.Lines(diff) {
		text := strings.TrimLeft(line[1:], " \t")
		safe.WriteString(line[:len(line)-len(text)] + Line(strings.TrimRight(text, "\r\n")) + "\n")
	}
	return safe.String()
}
