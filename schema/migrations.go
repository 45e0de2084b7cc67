package schema

import (
	"embed"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrations returns the ClickHouse migrations, as numbered SQL files in
// goose's format. ClickHouse can't roll one back, so every statement in them
// can run twice.
func Migrations() fs.FS {
	files, _ := fs.Sub(migrations, "migrations") // fails only for an invalid name
	return files
}
