package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// flagsFromVariables gives each named flag that was not passed the value of its
// variable, SKILLTAIL_<FLAG>. It is not for secrets, which its error may quote.
func flagsFromVariables(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		variable := "SKILLTAIL_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !cmd.Flags().Changed(name) {
			if err := cmd.Flags().Set(name, value); err != nil {
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	return nil
}
