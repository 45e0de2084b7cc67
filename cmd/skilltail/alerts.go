package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/digest"
	"github.com/skilltail/skilltail/internal/centre/alert"
)

const (
	alertmanagerVariable = "SKILLTAIL_ALERTMANAGER"
	webhookVariable      = "SKILLTAIL_WEBHOOK"
)

// alertFlags says where alerts go.
type alertFlags struct {
	alertmanager, webhookFile, publicURL string
	weeklyDigest                         bool
}

func addAlertFlags(cmd *cobra.Command) *alertFlags {
	f, set := &alertFlags{}, cmd.Flags()
	set.StringVar(&f.alertmanager, "alertmanager", "", "send alerts to the Alertmanager at `URL`; name every member of a cluster, with commas (or set "+alertmanagerVariable+")")
	set.StringVar(&f.webhookFile, "webhook-file", "", "send alerts to the Slack-compatible webhook whose URL is in `FILE` (or set "+webhookVariable+" to the URL)")
	set.StringVar(&f.publicURL, "public-url", "", "the page's `URL` for links in alerts (default: where it listens)")
	set.BoolVar(&f.weeklyDigest, "weekly-digest", false, "post a digest of each week to the webhook, on Monday at 08:00 UTC")
	return f
}

func (f *alertFlags) config() (alert.Config, error) {
	webhook, err := config.Secret("webhook", f.webhookFile)
	if err != nil {
		return alert.Config{}, err
	}
	receivers := alert.Config{
		AlertmanagerURL: cmp.Or(f.alertmanager, config.Variable("alertmanager")),
		WebhookURL:      webhook,
		PageURL:         f.publicURL,
	}
	if f.weeklyDigest {
		receivers.Digest = digest.Slack
	}
	return receivers, receivers.Check()
}
