package jsonl

import "github.com/tidwall/jsonc"

// BlankComments returns a copy of a settings file with spaces in place of its
// comments and trailing commas. Everything else keeps its position. The text
// need not be valid, or a whole document.
//
// A repository's files are untrusted, so this builds no tree as hujson does:
// that recurses without limit, and takes 200 MB for 100 KB of open brackets.
func BlankComments(text []byte) []byte {
	return jsonc.ToJSON(text)[:len(text)] // it adds a space to a text that ends in /*
}
