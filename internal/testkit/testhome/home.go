// Package testhome builds throwaway machines for tests: a root folder with a
// home, a repository, skills and transcripts.
package testhome

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
)

// Paths as seen from inside the root.
const (
	Home = "/home/dev"
	Repo = Home + "/work/shop"
)

// Installed is the modification time of every skill file, unless a test changes
// it. Sessions start later.
var Installed = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// Machine is a folder to pass as --root.
type Machine struct {
	Root string
	t    testing.TB
}

// New returns a machine with an empty repository at Repo.
func New(t testing.TB) *Machine {
	t.Helper()
	m := &Machine{Root: t.TempDir(), t: t}
	m.Write(Repo+"/.git/HEAD", "ref: refs/heads/main\n")
	return m
}

func (m *Machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// Host returns the machine with no environment variables set.
func (m *Machine) Host() agent.Host {
	m.t.Helper()
	host, err := agent.NewHost(m.Root, Home)
	m.must(err)
	host.Getenv = func(string) string { return "" }
	return host
}

// Flags returns the flags that point a command at the machine.
func (m *Machine) Flags() []string { return []string{"--root", m.Root, "--home", Home} }

// Local returns where a path of the machine really lies.
func (m *Machine) Local(file string) string { return filepath.Join(m.Root, filepath.FromSlash(file)) }

// Write creates or replaces a file, with its folders.
func (m *Machine) Write(file, content string) {
	m.t.Helper()
	m.put(file, content, os.O_TRUNC)
}

// Append adds to a file, which it creates if need be.
func (m *Machine) Append(file, content string) {
	m.t.Helper()
	m.put(file, content, os.O_APPEND)
}

func (m *Machine) put(file, content string, mode int) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.Local(file)), 0o755))
	handle, err := os.OpenFile(m.Local(file), os.O_WRONLY|os.O_CREATE|mode, 0o644)
	m.must(err)
	_, err = handle.WriteString(content)
	m.must(err)
	m.must(handle.Close())
}

// Remove deletes a file or a folder.
func (m *Machine) Remove(file string) {
	m.t.Helper()
	m.must(os.RemoveAll(m.Local(file)))
}

// Link makes link point to target, which is a path of the machine. It is as old as the skills.
func (m *Machine) Link(link, target string) {
	m.t.Helper()
	m.LinkAt(link, target, Installed)
}

// LinkAt is Link for a link that was made at another time.
func (m *Machine) LinkAt(link, target string, made time.Time) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.Local(link)), 0o755))
	m.must(os.Symlink(target, m.Local(link)))
	m.must(dateLink(m.Local(link), made))
}

// Skill installs a skill named after dir, with any further files, and returns
// dir. Two skills of one name are identical if their bodies are.
func (m *Machine) Skill(dir, body string, files ...string) string {
	m.t.Helper()
	m.Write(dir+"/SKILL.md", "---\nname: "+path.Base(dir)+"\ndescription: Helps with "+path.Base(dir)+".\n---\n"+body+"\n")
	for _, file := range files {
		m.Write(dir+"/"+file, "Text of "+file+".\n")
	}
	m.Touch(dir, Installed)
	return dir
}

// Touch sets the modification time of a file, or of a folder and all in it.
func (m *Machine) Touch(file string, modified time.Time) {
	m.t.Helper()
	m.must(filepath.WalkDir(m.Local(file), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		return os.Chtimes(name, modified, modified)
	}))
}
