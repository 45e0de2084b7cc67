package join

import (
	"cmp"
	"fmt"
	"io"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// Describe says what the machine will send, and to whom.
func (p *Plan) Describe(w io.Writer) {
	line := func(label, text string) { fmt.Fprintf(w, "%-11s %s\n", label, safetext.Line(text)) }
	line("Centre", p.Token.URLs)
	line("Authority", cmp.Or(p.Token.Fingerprint(), "those that this system trusts"))
	if team := p.setting("team"); team != "" {
		line("Team", team)
	}

	line("Sends", "Which skills each session used, with their names and locations; the names of")
	line("", "repositories and branches; agents, models, times and token counts.")
	if !p.Token.Ephemeral {
		line("", "The skills that are installed, personal ones too, and the collector's health.")
	}
	line("Never", "A prompt, a reply, a command, a file's content, an absolute path or a user name.")

	sessions := "past and new sessions"
	if since := p.setting("since"); since != "" {
		sessions = "sessions since " + since
	}
	from := cmp.Or(p.setting("include"), "every repository")
	if exclude := p.setting("exclude"); exclude != "" {
		from += ", except " + exclude
	}
	line("From", sessions+" in "+from)
	if p.Token.Ephemeral {
		line("As", "one of many runners that share a credential")
	} else {
		line("As", cmp.Or(p.setting("machine"), "a pseudonym"))
	}
	line("Takes", "The organisation's policy, which the guard enforces.")
	fmt.Fprintln(w)
}
