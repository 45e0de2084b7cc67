//go:build unix

package testhome

import (
	"time"

	"golang.org/x/sys/unix"
)

func dateLink(local string, made time.Time) error {
	at := unix.NsecToTimeval(made.UnixNano())
	return unix.Lutimes(local, []unix.Timeval{at, at})
}
