package service

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func awkward() Unit {
	return Unit{
		Command:     []string{"/opt/my tools/skilltail", "collect", `--team=R&D "50%" $HOME\`},
		Environment: map[string]string{"CODEX_HOME": "/a b/<c>"},
		User:        `CORP\dev`,
	}
}

func text(t *testing.T, system string) string {
	t.Helper()
	text, err := awkward().Text(system)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSystemdTakesWordsLiterally(t *testing.T) {
	for _, want := range []string{
		`ExecStart="/opt/my tools/skilltail" "collect" "--team=R&D \"50%%\" $$HOME\\"`, `Environment="CODEX_HOME=/a b/<c>"`, "WantedBy=default.target",
	} {
		if got := text(t, "linux"); !strings.Contains(got, want+"\n") {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestLaunchdTakesWordsLiterally(t *testing.T) {
	var plist struct {
		Words []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(text(t, "darwin")), &plist); err != nil || !slices.Equal(plist.Words, awkward().Command) {
		t.Fatalf("got %q, %v", plist.Words, err)
	}
}

func TestWindowsTakesWordsLiterally(t *testing.T) {
	var task struct {
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	const want = `--headless "/opt/my tools/skilltail" "collect" "--team=R&D \"50%\" $HOME\\"`
	if err := xml.Unmarshal([]byte(text(t, "windows")), &task); err != nil || task.Arguments != want {
		t.Fatalf("got %s, %v", task.Arguments, err)
	}
}

func TestWordsThatWouldChangeTheFileAreRefused(t *testing.T) {
	for _, word := range []string{"a\nRestart=no", "{{Path}}"} {
		if _, err := (Unit{Command: []string{"skilltail", word}}).Text("linux"); err == nil {
			t.Errorf("%q was accepted", word)
		}
	}
}

func TestEachSystemsCatchIsTold(t *testing.T) {
	for system, want := range map[string]string{"darwin": "Full Disk Access", "windows": "--headless", "linux": ""} {
		if got := Caveat(system); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q", system, got)
		}
	}
}
