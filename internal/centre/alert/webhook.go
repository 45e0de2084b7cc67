package alert

import (
	"cmp"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

const longestName = 200

func webhook(address, pageURL string) receiver {
	return receiver{
		name: "webhook", url: address, batch: 5,
		message: func(batch []*incident, _ time.Time) any {
			var paragraphs []string
			for _, each := range batch {
				paragraphs = append(paragraphs, slackText(each, pageURL))
			}
			return slackMessage(strings.Join(paragraphs, "\n\n"))
		},
	}
}

func slackMessage(text string) any {
	return map[string]any{"text": text, "unfurl_links": false, "unfurl_media": false}
}

func slackText(i *incident, pageURL string) string {
	summary := i.text(i.rule.Summary, slackName)
	lines := []string{"*Firing: " + i.rule.Title + "* (" + i.rule.Severity + ")", summary, i.text(i.rule.Remedy, slackName)}
	if i.status() == resolved {
		lines = []string{"*Resolved: " + i.rule.Title + "*", "It said: " + summary}
	}
	if link := i.link(pageURL); link != "" {
		lines = append(lines, "<"+SlackEscape(link)+"|"+i.rule.Link.Title+">")
	}
	return strings.Join(lines, "\n")
}

// SlackEscape keeps text from opening a link or a mention.
func SlackEscape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

func slackName(name string) string {
	return SlackCode(safetext.Cut(safetext.Line(cmp.Or(name, "(none)")), longestName))
}

// SlackCode sets a line as code, where it can neither format the message nor
// mention anyone. Slack has no escape for a backtick, so a look-alike stands in.
func SlackCode(line string) string {
	return "`" + SlackEscape(strings.ReplaceAll(line, "`", "\u02cb")) + "`"
}
