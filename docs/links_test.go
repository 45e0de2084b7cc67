// Package docs holds the manual, and the test that keeps its links true.
package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func TestEveryRelativeLinkResolves(t *testing.T) {
	repository := os.DirFS("..")
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, err := fs.Glob(repository, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("%s matches no page: %v", pattern, err)
		}
		for _, name := range names {
			for _, link := range brokenLinks(t, repository, name) {
				t.Errorf("%s: the link %s leads nowhere", name, link)
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# Why didn't `scan` run?\n## Twice\n## Twice\n```\n# Comment\n```\n")},
		"docs/a.md": {Data: []byte(`# Own
[a](../README.md#why-didnt-scan-run) [b](../README.md#twice-1) [c](#own) [d](https://example.com/x.md) [e](../docs)
[f](../README.md#comment) [g](#other) [h](b.md) ![i](c.png)`)},
	}
	want := []string{"../README.md#comment", "#other", "b.md", "c.png"}
	if got := brokenLinks(t, files, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks returns a page's relative links whose file or heading is missing.
func brokenLinks(t *testing.T, files fs.FS, name string) (broken []string) {
	for _, link := range readPage(t, files, name).links {
		address, err := url.Parse(link)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if address.IsAbs() {
			continue
		}
		target := name
		if address.Path != "" {
			target = path.Join(path.Dir(name), address.Path)
		}
		_, err = fs.Stat(files, target)
		if err != nil || address.Fragment != "" && !readPage(t, files, target).anchors[address.Fragment] {
			broken = append(broken, link)
		}
	}
	return broken
}

type page struct {
	links   []string
	anchors map[string]bool
}

func readPage(t *testing.T, files fs.FS, name string) page {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	p := page{anchors: map[string]bool{}}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			p.addAnchor(string(node.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	}
	if err := ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), visit); err != nil {
		t.Fatal(err)
	}
	return p
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does, which numbers the repeats.
func (p page) addAnchor(heading string) {
	slug := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := slug
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", slug, n)
	}
	p.anchors[anchor] = true
}
