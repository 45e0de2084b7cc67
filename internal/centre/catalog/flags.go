package catalog

import (
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// selectionFlags is a string in SQL that gives a command the viewer's range and
// filters, all but one variable. It is empty in a dialect that doesn't know them.
func selectionFlags(dialect Dialect, except string) string {
	b, ok := dialect.(*binder)
	if !ok {
		return "''"
	}
	var flags strings.Builder
	if from := b.selection.From; !from.IsZero() {
		flags.WriteString(" --since " + from.UTC().Format(time.RFC3339Nano))
	}
	if to := b.selection.To; !to.IsZero() {
		flags.WriteString(" --until " + to.UTC().Format(time.RFC3339Nano))
	}
	for _, variable := range Variables() {
		if variable.Name == except {
			continue
		}
		for _, value := range b.selection.Values[variable.Name] {
			word := "''"
			if value != "" {
				word = safetext.Argument(value, strings.ToUpper(variable.Name))
			}
			flags.WriteString(" --" + variable.Name + " " + word)
		}
	}
	return b.bind("flags_"+except, "String", flags.String())
}

// shellWord is safetext.Argument in SQL, for names in ASCII. Any other gives the placeholder.
func shellWord(column, placeholder string) string {
	return "multiIf(match(" + column + ", '^[0-9A-Za-z][-0-9A-Za-z_.:/]*$'), " + column + ",\n    match(" + column +
		", '^[0-9A-Za-z][ -~]*$') AND position(" + column + ", char(39)) + position(" + column + ", char(92)) = 0, " +
		"concat(char(39), " + column + ", char(39)), '" + placeholder + "')"
}
