package service

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Unit describes the service.
type Unit struct {
	// Command is the program's absolute path and its arguments.
	Command []string
	// Environment is not used on Windows, where a task has the user's own.
	Environment map[string]string
	// LogFile is used on macOS. systemd has its journal.
	LogFile string
	// User is the account whose login starts a Windows task.
	User string
}

// Text returns the file that describes the unit to a system, named as in GOOS.
func (u Unit) Text(system string) (string, error) {
	for _, word := range slices.Concat(u.Command, slices.Collect(maps.Values(u.Environment)), []string{u.LogFile}) {
		// The service library would take the braces for its own template's.
		if strings.ContainsFunc(word, unicode.IsControl) || strings.Contains(word, "{{") {
			return "", fmt.Errorf("%q can't be written into a service's file; put the setting in the config file", word)
		}
	}
	switch system {
	case "linux":
		return u.systemd(), nil
	case "darwin":
		return u.launchd(), nil
	case "windows":
		return u.task(), nil
	}
	return "", fmt.Errorf(`there is no user service for %s; have your own supervisor run "skilltail collect"`, system)
}

// Caveat returns the lines that whoever installs the service on a system should read, if any.
func Caveat(system string) string {
	switch system {
	case "darwin":
		return "For repositories in Documents, Desktop or Downloads, give it Full Disk Access, now and after each upgrade.\n"
	case "windows":
		return "Its task runs conhost.exe --headless, which some security products report. Tell whoever watches yours.\n"
	}
	return ""
}

func (u Unit) systemd() string {
	quote := func(word string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
	}
	words := []string{quote(u.Command[0])}
	for _, word := range u.Command[1:] {
		words = append(words, quote(strings.ReplaceAll(word, "$", "$$")))
	}
	var environment strings.Builder
	for _, name := range slices.Sorted(maps.Keys(u.Environment)) {
		fmt.Fprintf(&environment, "Environment=%s\n", quote(name+"="+u.Environment[name]))
	}
	return fmt.Sprintf(`[Unit]
Description=%s
StartLimitIntervalSec=0

[Service]
ExecStart=%s
%sRestart=always
RestartSec=10
Nice=10
NoNewPrivileges=yes

[Install]
WantedBy=default.target
`, description, strings.Join(words, " "), &environment)
}

func (u Unit) launchd() string {
	var words, environment strings.Builder
	for _, word := range u.Command {
		fmt.Fprintf(&words, "    <string>%s</string>\n", xmlText(word))
	}
	for _, name := range slices.Sorted(maps.Keys(u.Environment)) {
		fmt.Fprintf(&environment, "    <key>%s</key><string>%s</string>\n", xmlText(name), xmlText(u.Environment[name]))
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Background</string>
  <key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`, name, &words, &environment, xmlText(u.LogFile))
}

// task has conhost run the command, so that it opens no window. The repetition
// starts it again if it has ended.
func (u Unit) task() string {
	words := []string{"--headless"}
	for _, word := range u.Command {
		words = append(words, windowsWord(word))
	}
	return fmt.Sprintf(`<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>%s</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><Repetition><Interval>PT5M</Interval></Repetition><UserId>%s</UserId></LogonTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec><Command>conhost.exe</Command><Arguments>%s</Arguments></Exec>
  </Actions>
</Task>
`, description, xmlText(u.User), xmlText(strings.Join(words, " ")))
}

// windowsWord quotes an argument. Backslashes are special only before a quote.
func windowsWord(word string) string {
	pieces := strings.Split(word, `"`)
	for i, piece := range pieces {
		pieces[i] += piece[len(strings.TrimRight(piece, `\`)):]
	}
	return `"` + strings.Join(pieces, `\"`) + `"`
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
