package paths

import "testing"

func TestCommonForm(t *testing.T) {
	within := func(dir, p string) string {
		if rel, ok := Within(dir, p); ok {
			return rel
		}
		return "outside"
	}
	for i, c := range [][2]string{
		{Clean(""), ""},
		{Clean("//a/./b/../c/"), "/a/c"},
		{Clean(`c:\Users\..\..\x\`), "C:/x"},
		{Clean(`\\?\c:\x`), "C:/x"},
		{Clean(`\\host\share\x`), "//host/share/x"},
		{Clean(`\\?\UNC\host\share`), "//host/share"},
		{Resolve("/a/b", "../c"), "/a/c"},
		{Resolve("/", "a"), "/a"},
		{Resolve("/a", `b\c`), `/a/b\c`},
		{Resolve("/a", "/c/x"), "/c/x"},
		{Resolve("/a", "//b"), "/b"},
		{Resolve("", "a"), ""},
		{Resolve("/a", ""), ""},
		{Resolve("C:/a", `..\..\b`), "C:/b"},
		{Resolve("C:/a", "/d/x"), "D:/x"},
		{Resolve("//host/share", `a\b`), "//host/share/a/b"},
		{Resolve("//host/share", "//host/share/a"), "//host/share/a"},
		{ResolveHome("/a", "/home/u", "~/x"), "/home/u/x"},
		{ResolveHome("/a", "/home/u", "~x"), "/a/~x"},
		{ResolveHome("C:/a", "C:/Users/u", `~\x`), "C:/Users/u/x"},
		{Join("/a", "b", "", "c"), "/a/b/c"},
		{Join("/a"), "/a"},
		{Join("/a", "c:"), "/a/c:"},
		{Join("", "a"), ""},
		{Parent("/a/b"), "/a"},
		{Parent("/a"), "/"},
		{Parent("/"), ""},
		{Parent("C:/a"), "C:/"},
		{Parent("C:/"), ""},
		{within("/a", "/a"), "."},
		{within("/", "/a/b"), "a/b"},
		{within("/a", "/ab"), "outside"},
		{within("/a", "/A/b"), "outside"},
		{within("", "/a"), "outside"},
		{within("C:/Users", "C:/users/U"), "U"},
		{HomeOf("/home/u/a/b"), "/home/u"},
		{HomeOf("/root/a"), "/root"},
		{HomeOf("C:/Users/u/a"), "C:/Users/u"},
		{HomeOf("/home"), ""},
		{HomeOf("/srv/home/u"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}
