package cli

import "runtime/debug"

// releaseVersion is set by release builds, with -ldflags -X.
var releaseVersion string

// Version returns the release's version, else the module's, else "devel".
func Version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
