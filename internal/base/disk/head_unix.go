//go:build unix

package disk

import "golang.org/x/sys/unix"

// readHead makes three system calls where an os.File makes five, and the hook does
// it for every skill. Reading at an offset fails on a pipe, a terminal or a folder.
func readHead(local string, head []byte) (int, error) {
	file, err := unix.Open(local, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(file)
	n, err := unix.Pread(file, head, 0)
	return max(n, 0), err
}
