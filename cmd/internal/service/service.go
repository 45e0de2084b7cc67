// Package service installs the collector so that it runs as the user from each
// login: a systemd user unit, a launchd agent, or a Windows logon task. Windows
// has no service that runs as a user without storing their password.
package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	system "github.com/kardianos/service"
	"golang.org/x/text/encoding/unicode"
)

const (
	name        = "skilltail"
	description = "skilltail collector"
)

// Available says why this user can't have a service now, and changes nothing.
func Available(ctx context.Context) error {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return nil
	}
	// That systemd runs is not enough: under sudo or cron, the user's own manager can't be reached.
	var said bytes.Buffer
	probe := exec.CommandContext(ctx, "systemctl", "--user", "show-environment")
	probe.Stderr = &said
	switch err := probe.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return errNoSystemd
	case err != nil:
		cause, _, _ := strings.Cut(strings.TrimSpace(said.String()), "\n")
		return fmt.Errorf("no systemd runs for this user (systemctl --user: %s)", cmp.Or(cause, err.Error()))
	}
	return nil
}

var errNoSystemd = errors.New("this system does not run systemd")

// Install installs the unit in place of any earlier one, and starts it.
func Install(ctx context.Context, unit Unit) error {
	text, err := unit.Text(runtime.GOOS)
	if err != nil {
		return err
	}
	if err := Available(ctx); err != nil {
		return fmt.Errorf(`%w; run this in the user's own login, or have your own supervisor run "skilltail collect"`, err)
	}
	if runtime.GOOS == "windows" {
		return installTask(ctx, text)
	}
	manager, err := newManager(text)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(unit.LogFile), 0o700); err != nil {
		return err
	}
	// There may be nothing to remove. If something stays, installing says so.
	_, _ = manager.Stop(), manager.Uninstall()
	if err = manager.Install(); err == nil {
		err = manager.Start()
	}
	if err != nil {
		return fmt.Errorf("install the service: %w; run this in the user's own login, "+
			"or use --dry-run to print the file and install it by hand", err)
	}
	return nil
}

// Uninstall stops the service and removes it.
func Uninstall(ctx context.Context) error {
	if runtime.GOOS == "windows" {
		_ = schtasks(ctx, "/End") // it may not be running
		return schtasks(ctx, "/Delete", "/F")
	}
	if err := Available(ctx); err != nil {
		return fmt.Errorf("%w; run this in the user's own login", err)
	}
	manager, err := newManager("")
	if err != nil {
		return err
	}
	_ = manager.Stop() // it may not be running
	if err := manager.Uninstall(); err != nil {
		return fmt.Errorf("remove the service: %w; check that it is installed for this user", err)
	}
	return nil
}

func newManager(text string) (system.Service, error) {
	options := system.KeyValue{"UserService": true, "SystemdScript": text, "LaunchdConfig": text}
	for _, manager := range system.AvailableSystems() {
		if runtime.GOOS == "darwin" || manager.String() == "linux-systemd" {
			return manager.New(nil, &system.Config{Name: name, Option: options})
		}
	}
	return nil, errNoSystemd
}

func installTask(ctx context.Context, text string) error {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "skilltail-*.xml")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(encoded)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	_ = schtasks(ctx, "/End") // there may be no earlier task
	if err := schtasks(ctx, "/Create", "/F", "/XML", file.Name()); err != nil {
		return err
	}
	return schtasks(ctx, "/Run")
}

func schtasks(ctx context.Context, arguments ...string) error {
	// Tasks' names are shared by all the machine's users.
	task := name + "-" + os.Getenv("USERNAME")
	if said, err := exec.CommandContext(ctx, "schtasks", append(arguments, "/TN", task)...).CombinedOutput(); err != nil {
		return fmt.Errorf("schtasks %s: %w: %s", arguments[0], err, bytes.TrimSpace(said))
	}
	return nil
}
