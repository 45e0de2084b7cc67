package try

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Source is a folder of skills that are not installed.
type Source struct {
	// label is what the person typed, without any password.
	label string
	// name is what the folder would be called once it is installed.
	name string
	// disk has the folder as its root, so no link leads out of it.
	disk disk.FS
	// isOneSkill is set where a SKILL.md was named, and not its folder.
	isOneSkill bool
	// temporary holds what git fetched.
	temporary string
}

// Open finds the folder, SKILL.md or git URL that a person typed. An absolute
// path is looked for on host first, and then on this machine. Close the source after use.
func Open(ctx context.Context, host disk.FS, typed string) (*Source, error) {
	s := &Source{label: withoutUser(typed)}
	if err := s.open(ctx, host, strings.TrimSpace(typed)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", safetext.Line(s.label), err), s.Close())
	}
	return s, nil
}

// Close removes what was fetched.
func (s *Source) Close() error { return os.RemoveAll(s.temporary) }

func (s *Source) open(ctx context.Context, host disk.FS, typed string) error {
	if typed == "" {
		return errors.New("the source is empty; give a folder or a git URL")
	}
	if local, err := host.Local(paths.Clean(typed)); err == nil && exists(local) {
		return s.openLocal(local)
	}
	if exists(typed) {
		return s.openLocal(typed)
	}
	from, err := parseRemote(typed)
	if err != nil {
		return err
	}
	if s.temporary, err = os.MkdirTemp("", "skilltail-try-"); err != nil {
		return err
	}
	local, err := from.fetch(ctx, s.temporary)
	if err != nil {
		return err
	}
	return s.openLocal(local)
}

func (s *Source) openLocal(local string) error {
	local, err := filepath.Abs(local)
	if err != nil {
		return err
	}
	if info, err := os.Stat(local); err == nil && !info.IsDir() {
		if !strings.EqualFold(filepath.Base(local), skills.InstructionsFile) {
			return errors.New("this file is no SKILL.md; give a skill's folder, a folder of skills or a git URL, and unpack an archive first")
		}
		local = filepath.Dir(local)
		s.isOneSkill = true
	}
	s.name = filepath.Base(local)
	s.disk, err = disk.Rooted(local)
	return err
}

func exists(local string) bool {
	_, err := os.Stat(local)
	return err == nil
}
