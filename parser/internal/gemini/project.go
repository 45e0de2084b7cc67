package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxPathBytes bounds the work of hashing each folder above a path.
const maxPathBytes = 4096

// projectRoot returns the start folder of the sessions in a chats folder, which
// no record names. It is empty if the disk doesn't tell.
func projectRoot(host agent.Host, chats, hash string) string {
	if path.Base(chats) != "chats" || !paths.IsAbs(chats) {
		return ""
	}
	project := path.Dir(chats)
	root := strings.TrimRight(string(host.ReadSettings(project+"/.project_root")), "\r\n")
	if !paths.IsAbs(root) {
		root = ""
	} else if hashesTo(root, hash) {
		return root
	}
	for dir, slug := range host.ReadJSON(path.Dir(path.Dir(project)) + "/projects.json").Get("projects").Fields() {
		if hashesTo(dir, hash) {
			return dir
		}
		if root == "" && slug.Is(path.Base(project)) {
			root = dir
		}
	}
	return root
}

func hashesTo(dir, hash string) bool {
	if paths.IsWindows(dir) {
		dir = strings.ReplaceAll(dir, "/", `\`)
	}
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:]) == hash
}

// inferCwd is for a loose or an old file. The opening message lists the start
// folder first; failing that, it is the folder with the project's hash above
// any path that a call names.
func (p *parser) inferCwd(message jsonl.Value) {
	if p.Cwd != "" {
		return
	}
	if opening := message.Get("content").First().Get("text").Head(2 * maxPathBytes); strings.HasPrefix(opening, "<session_context>") {
		_, list, _ := strings.Cut(opening, "**Workspace Directories:**\n  - ")
		if dir, _, _ := strings.Cut(list, "\n"); paths.IsAbs(dir) {
			p.Cwd = dir
			return
		}
	}
	for entry := range message.Get("toolCalls").Items() {
		call := toolCall{args: entry.Get("args"), display: entry.Get("resultDisplay")}
		for _, dir := range []string{call.file(), call.dir(), call.skillDir()} {
			if !paths.IsAbs(dir) || len(dir) > maxPathBytes {
				continue
			}
			for dir = paths.Clean(dir); dir != ""; dir = paths.Parent(dir) {
				if hashesTo(dir, p.ProjectHash) {
					p.Cwd = dir
					return
				}
			}
		}
	}
}
