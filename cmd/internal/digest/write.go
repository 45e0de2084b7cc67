package digest

import (
	"cmp"
	"context"
	"embed"
	htmltemplate "html/template"
	"io"
	"net/url"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/alert"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

//go:embed digest.html digest.md.tmpl slack.tmpl
var templates embed.FS

// WriteHTML writes one page that has no script and fetches nothing.
func (d *Digest) WriteHTML(out io.Writer) error {
	page, err := htmltemplate.New("digest.html").Funcs(htmltemplate.FuncMap{"line": line}).ParseFS(templates, "digest.html")
	if err != nil {
		return err
	}
	return page.Execute(out, d.view)
}

// WriteMarkdown writes CommonMark, with other people's text set as code.
func (d *Digest) WriteMarkdown(out io.Writer) error {
	return d.writeText(out, "digest.md.tmpl", template.FuncMap{"code": markdownCode, "prose": prose(markdownCode)})
}

// Slack is an alert.Digest.
func Slack(ctx context.Context, db catalog.Database, from, to time.Time, pageURL string) (string, error) {
	d, err := Build(ctx, db, catalog.Selection{From: from, To: to}, time.Now())
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = d.writeText(&text, "slack.tmpl", template.FuncMap{
		"code":    slackCode,
		"prose":   prose(slackCode),
		"command": slackCommand,
		"link":    func() string { return alert.SlackEscape(link(pageURL, d.view.Period)) },
	})
	return strings.TrimSpace(text.String()), err
}

func (d *Digest) writeText(out io.Writer, name string, funcs template.FuncMap) error {
	text, err := template.New(name).Funcs(funcs).ParseFS(templates, name)
	if err != nil {
		return err
	}
	return text.Execute(out, d.view)
}

func line(text string) string { return safetext.Line(cmp.Or(strings.TrimSpace(text), "(none)")) }

// prose returns a function that leaves plain words alone, and sets as code a
// sentence that a name in it could make into markup, a link or a mention.
func prose(code func(string) string) func(string) string {
	plain := regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9 ,()'-]|[.:] | \.skilltail\.yaml\b)*[A-Za-z0-9)]\.?$`)
	return func(text string) string {
		if plain.MatchString(text) {
			return text
		}
		return code(text)
	}
}

// markdownCode makes a code span. Escapes would not do: a forge still links an
// address, and notifies an @name, in plain text.
func markdownCode(text string) string {
	text = line(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// longestSlackText keeps a message well within what Slack takes.
const longestSlackText = 600

func slackCode(text string) string {
	text = line(text)
	if len(text) > longestSlackText {
		text = safetext.Cut(text, longestSlackText) + "…"
	}
	return alert.SlackCode(text)
}

// slackCommand never shows a command that is cut or altered, since it might do something else.
func slackCommand(command string) string {
	if len(command) > longestSlackText || strings.Contains(command, "`") {
		return "see the page for the command."
	}
	return slackCode(command)
}

// link opens the overview on a period. It is empty if the page's address is unknown.
func link(pageURL string, p period) string {
	page, err := url.Parse(pageURL)
	if err != nil || pageURL == "" {
		return ""
	}
	page = page.JoinPath("/")
	page.User = nil
	page.RawQuery = url.Values{"from": {p.From.Format(time.RFC3339)}, "to": {p.To.Format(time.RFC3339)}}.Encode()
	return page.String()
}
