package config

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/datadir"
)

// Policy returns the organisation's policy file: the typed one, else the
// variable's, else the config file's, else "". A fault elsewhere in the config
// file doesn't switch the policy off, and is returned only if none was found.
func Policy(typed string) (string, error) { return lookUpPath("policy", typed) }

// PushedPolicyDir returns the collector's data folder, which holds the pushed
// policy. It is looked up as Policy is, and is "" if the machine has none.
func PushedPolicyDir(typed string) string {
	chosen, _ := lookUpPath("data", typed) // Policy reports a broken config file
	dir, _ := datadir.Resolve(chosen)
	return dir
}

func lookUpPath(flag, typed string) (string, error) {
	if name := cmp.Or(typed, strings.TrimSpace(Variable(flag))); name != "" {
		return name, nil
	}
	file, err := Load("")
	if file == nil || len(file.values[flag]) == 0 {
		return "", err
	}
	return file.resolve(strings.TrimSpace(file.values[flag][0].Value)), nil
}
