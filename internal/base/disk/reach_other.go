//go:build !linux

package disk

import "errors"

// reachWithoutLinks needs a call that only Linux has.
func reachWithoutLinks(string) error { return errors.ErrUnsupported }
