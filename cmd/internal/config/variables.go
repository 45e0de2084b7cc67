package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// VariableName returns the variable of a flag or secret: "nats-ca" has SKILLTAIL_NATS_CA.
func VariableName(name string) string {
	return "SKILLTAIL_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// Variable returns the value of a flag's variable, or "" if it has none.
func Variable(name string) string { return os.Getenv(VariableName(name)) }

// ApplyVariables sets each named flag that the command line left alone from its
// variable. It is for commands that have no config file.
func ApplyVariables(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) || Variable(name) == "" {
			continue
		}
		if err := (setting{flag: name}).applyVariable(flags.Lookup(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s setting) applyVariable(flag *pflag.Flag) error {
	values := []string{Variable(s.flag)}
	if s.list && s.path { // patterns are split by their flag, which knows a glob's commas
		values = strings.Split(values[0], ",")
	}
	for _, value := range values {
		if err := set(flag, value); err != nil {
			return fmt.Errorf("%s: %w", VariableName(s.flag), err)
		}
	}
	return nil
}

// Variables returns the names of the collector's variables that are set.
func Variables() (names []string) {
	for _, s := range settings() {
		if Variable(s.flag) != "" {
			names = append(names, VariableName(s.flag))
		}
	}
	return names
}

// Secret returns what is in file, which the flag --NAME-file gave, or else the
// variable of name. Its errors leave out the name of a file that can't be read,
// which may be the secret by mistake.
func Secret(name, file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(Variable(name)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), " "+file+":", ":")
		return "", fmt.Errorf("--%s-file: %s; name a file that holds the value, or set %s", name, cause, VariableName(name))
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", fmt.Errorf("--%s-file: %s is empty; write the value into it", name, file)
	}
	return secret, nil
}
