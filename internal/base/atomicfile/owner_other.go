//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// giveTo does nothing on Windows, where a new file inherits its folder's access.
func giveTo(*os.File, fs.FileInfo) error { return nil }
