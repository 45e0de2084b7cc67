package privacy

import (
	"path"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxIncludes ends SSH config files that include each other.
const maxIncludes = 4

// sshAliases holds the hosts that an SSH config renames, in its order. It is
// read here because the libraries for it follow Include outside the host's disk.
type sshAliases []struct{ pattern, hostName string }

func readSSHAliases(host agent.Host, file string, includesLeft int) (aliases sshAliases) {
	var patterns []string
	for line := range strings.Lines(string(host.ReadSettings(file))) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '=' || r == '"' })
		if len(words) < 2 {
			continue
		}
		switch strings.ToLower(words[0]) {
		case "host":
			patterns = words[1:]
		case "match":
			patterns = nil
		case "hostname":
			for _, pattern := range patterns {
				aliases = append(aliases, sshAliases{{strings.ToLower(pattern), strings.ToLower(words[1])}}...)
			}
		case "include":
			for _, glob := range words[1:] {
				glob = paths.ResolveHome(paths.Join(host.Home, ".ssh"), host.Home, glob)
				entries, _ := host.Disk.ReadDir(paths.Parent(glob)) // ssh passes over a missing one too
				for _, entry := range entries {
					if ok, _ := path.Match(path.Base(glob), entry.Name()); ok && includesLeft > 0 {
						included := paths.Join(paths.Parent(glob), entry.Name())
						aliases = append(aliases, readSSHAliases(host, included, includesLeft-1)...)
					}
				}
			}
		}
	}
	return aliases
}

// resolve returns a lower-case host/path under the host that it really names.
func (aliases sshAliases) resolve(name string) string {
	host, _, _ := strings.Cut(name, "/")
	below := name[len(host):]
	for _, alias := range aliases {
		if ok, _ := path.Match(alias.pattern, host); ok {
			host = strings.ReplaceAll(alias.hostName, "%h", host)
			break
		}
	}
	// Forges serve the same repositories under these.
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	return host + below
}
