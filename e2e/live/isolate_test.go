//go:build live && linux

package live

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "SKILLTAIL_LIVE_ISOLATED"

// isIsolated reports whether rerunIsolated started this process.
func isIsolated() bool { return os.Getenv(isolatedVariable) != "" && os.Getpid() == 1 }

// rerunIsolated runs this program in namespaces of its own. They have no
// network, and whatever an agent leaves running ends with them.
func rerunIsolated() error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   unix.SIGKILL,
	}
	if account, err := user.Current(); err == nil {
		// Inside, the user is root, whose home is another.
		cmd.Env = append(cmd.Env, isolatedVariable+"="+account.HomeDir)
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("no agent was run, since Linux gave no user namespace to isolate it in: %w", err)
	}
	return cmd.Wait()
}

// finishIsolation makes the namespaces usable, and hides the user's home.
func finishIsolation() error {
	for _, step := range []func() error{mountProc, startLoopback, hideHomes} {
		if err := step(); err != nil {
			return fmt.Errorf("no agent was run, since it could not be isolated: %w", err)
		}
	}
	return nil
}

func mountProc() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	return nil
}

// startLoopback also makes sure that there is no other network.
func startLoopback() error {
	devices, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, device := range devices {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network %s is up", device.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return os.NewSyscallError("start loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// hideHomes covers the user's home with an empty one, for an agent that doesn't
// go by HOME. The folders that the run needs stay where they were.
func hideHomes() error {
	var needed []*os.File
	for _, path := range []string{os.TempDir(), filepath.Dir(nodeFolder), *programs, *cache, *keep} {
		if path == "" {
			continue
		}
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		defer folder.Close()
		needed = append(needed, folder)
	}

	homes := []string{filepath.Clean(os.Getenv("HOME")), filepath.Clean(os.Getenv(isolatedVariable))}
	for _, home := range homes {
		if !filepath.IsAbs(home) || home == "/" {
			continue
		}
		if err := unix.Mount("tmpfs", home, "tmpfs", 0, ""); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("hide %s: %w", home, err)
		}
	}

	for _, folder := range needed {
		if slices.Contains(homes, filepath.Clean(folder.Name())) {
			return fmt.Errorf("the run needs all of %s, which it must hide; move Node.js or the cache further down", folder.Name())
		}
		before, err := folder.Stat()
		if err != nil {
			return err
		}
		if now, err := os.Stat(folder.Name()); err == nil && os.SameFile(before, now) {
			continue
		}
		if err := os.MkdirAll(folder.Name(), 0o755); err != nil {
			return err
		}
		source := fmt.Sprintf("/proc/self/fd/%d", folder.Fd())
		if err := unix.Mount(source, folder.Name(), "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("keep %s: %w", folder.Name(), err)
		}
	}
	return nil
}
