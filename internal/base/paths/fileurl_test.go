package paths

import "testing"

func TestFromFileURL(t *testing.T) {
	for location, want := range map[string]string{
		"/plain/100%25":              "/plain/100%25",
		"file:///my%20caf%C3%A9/%25": "/my café/%",
		"file://localhost/home":      "/home",
		"file:///C%3A/Users":         "C:/Users",
		"file://server/share":        `\\server/share`,
		"file:///a%20b/100%":         "/a%20b/100%",
		"file:///%zz%2":              "/%zz%2",
	} {
		if got := FromFileURL(location); got != want {
			t.Errorf("%s gives %q, want %q", location, got, want)
		}
	}
}
