package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/centre/alert"
)

const (
	alertmanagerVariable = "SKILLTAIL_ALERTMANAGER"
	webhookVariable      = "SKILLTAIL_WEBHOOK"
)

// alertFlags says where alerts go.
type alertFlags struct {
	alertmanager, webhookFile, publicURL string
}

func addAlertFlags(cmd *cobra.Command) *alertFlags {
	f, set := &alertFlags{}, cmd.Flags()
	set.StringVar(&f.alertmanager, "alertmanager", "", "send alerts to the Alertmanager at `URL` (or set "+alertmanagerVariable+")")
	set.StringVar(&f.webhookFile, "webhook-file", "", "send alerts to the Slack-compatible webhook whose URL is in `FILE` (or set "+webhookVariable+" to the URL)")
	set.StringVar(&f.publicURL, "public-url", "", "the page's `URL` for links in alerts (default: where it listens)")
	return f
}

func (f *alertFlags) config() (alert.Config, error) {
	webhook, err := readSecret("--webhook-file", f.webhookFile, webhookVariable)
	if err != nil {
		return alert.Config{}, err
	}
	config := alert.Config{AlertmanagerURL: cmp.Or(f.alertmanager, os.Getenv(alertmanagerVariable)), WebhookURL: webhook, PageURL: f.publicURL}
	return config, config.Check()
}

// readSecret returns what is in the file that a flag names, else in a variable.
// Its errors leave out the file's name, which may be the secret by mistake.
func readSecret(flag, file, variable string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), " "+file+":", ":")
		return "", fmt.Errorf("%s: %s; name a file that holds the value, or set %s", flag, cause, variable)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", fmt.Errorf("%s: %s is empty; write the value into it", flag, file)
	}
	return secret, nil
}
