package config

import (
	"cmp"
	"strings"
)

// Policy returns the organisation's policy file: the typed one, else the
// variable's, else the config file's, else "". A fault elsewhere in the config
// file doesn't switch the policy off, and is returned only if none was found.
func Policy(typed string) (string, error) {
	if name := cmp.Or(typed, strings.TrimSpace(Variable("policy"))); name != "" {
		return name, nil
	}
	file, err := Load("")
	if file == nil || len(file.values["policy"]) == 0 {
		return "", err
	}
	return file.resolve(strings.TrimSpace(file.values["policy"][0].Value)), nil
}
