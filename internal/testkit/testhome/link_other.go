//go:build !unix

package testhome

import "time"

// dateLink leaves the link as new as it is.
func dateLink(string, time.Time) error { return nil }
