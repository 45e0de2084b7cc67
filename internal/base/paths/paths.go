// Package paths handles paths as the system that wrote a transcript meant
// them, whatever system reads it.
//
// Every path in skilltail is in one form: absolute, clean, with forward
// slashes, and on Windows with an upper-case drive ("C:/Users/dev").
package paths

import (
	"path"
	"strings"
)

// IsWindows reports whether p starts with a drive or is a UNC path.
func IsWindows(p string) bool {
	return hasDrive(p) || strings.HasPrefix(p, `\\`)
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && isLetter(p[0]) && (len(p) == 2 || p[2] == '/' || p[2] == '\\')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsAbs reports whether p is absolute on any system.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || IsWindows(p) }

// Clean puts an absolute path of any system into the common form. The empty
// path stays empty.
func Clean(p string) string {
	switch {
	case p == "":
		return ""
	case !IsWindows(p):
		return path.Clean(p)
	}
	if share, ok := strings.CutPrefix(p, `\\?\UNC\`); ok {
		p = `\\` + share
	}
	p = strings.ReplaceAll(strings.TrimPrefix(p, `\\?\`), `\`, "/")
	if hasDrive(p) {
		return strings.ToUpper(p[:1]) + ":" + path.Clean("/"+p[2:])
	}
	return "/" + path.Clean(p)
}

// Resolve returns what p means to a program running in cwd. Under a Windows
// cwd, backslashes separate and Git Bash's /c/x is C:/x. The result is empty
// if p is empty, or is relative while cwd is unknown.
func Resolve(cwd, p string) string {
	if p == "" || IsWindows(p) {
		return Clean(p)
	}
	unc := strings.HasPrefix(cwd, "//")
	if hasDrive(cwd) || unc {
		p = strings.ReplaceAll(p, `\`, "/")
		if len(p) >= 2 && p[0] == '/' && isLetter(p[1]) && (len(p) == 2 || p[2] == '/') {
			return Clean(p[1:2] + ":" + p[2:])
		}
		if len(p) > 2 && strings.HasPrefix(p, "//") {
			return "/" + path.Clean(p)
		}
	}
	switch {
	case p[0] == '/':
		return path.Clean(p)
	case cwd == "":
		return ""
	case unc:
		return "/" + path.Clean(cwd+"/"+p)
	}
	return Clean(cwd + "/" + p)
}

// ResolveHome is Resolve for programs that also expand a leading ~ to home.
func ResolveHome(cwd, home, p string) string {
	if home != "" && (p == "~" || strings.HasPrefix(p, "~/") || strings.HasPrefix(p, `~\`)) {
		return Resolve(home, "."+p[1:])
	}
	return Resolve(cwd, p)
}

// Within returns p relative to dir, "." for dir itself, and whether p lies there.
func Within(dir, p string) (string, bool) {
	if dir == "" || len(p) < len(dir) {
		return "", false
	}
	if head := p[:len(dir)]; head != dir && (!hasDrive(dir) || !strings.EqualFold(head, dir)) {
		return "", false
	}
	rest := p[len(dir):]
	switch {
	case rest == "":
		return ".", true
	case dir[len(dir)-1] == '/':
		return rest, true
	case rest[0] == '/':
		return rest[1:], true
	}
	return "", false
}

// Parent returns the folder that holds p, and "" at the top.
func Parent(p string) string {
	i := strings.LastIndexByte(p, '/')
	switch {
	case i < 0 || i == len(p)-1:
		return ""
	case i == 0 || i == 2 && hasDrive(p):
		return p[:i+1]
	}
	return p[:i]
}

// Join appends relative, slash-separated elements to dir.
func Join(dir string, elements ...string) string {
	return Resolve(dir, "./"+path.Join(elements...)) // "./" keeps a name such as "c:" from being a drive
}

// HomeOf returns the home folder that p lies in, going by the usual layouts of
// Linux, macOS and Windows, or "".
func HomeOf(p string) string {
	parts := strings.SplitN(p, "/", 4)
	switch {
	case len(parts) >= 2 && parts[0] == "" && parts[1] == "root":
		return "/root"
	case len(parts) >= 3 && parts[2] != "" && (parts[0] == "" || hasDrive(p)) && (parts[1] == "home" || strings.EqualFold(parts[1], "Users")):
		return strings.Join(parts[:3], "/")
	}
	return ""
}
