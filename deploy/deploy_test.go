// Package deploy_test checks the deployment files as far as that can be done
// without a container engine.
package deploy_test

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// need skips the test without one of the programs, and fails it in CI.
func need(t *testing.T, programs ...string) {
	t.Helper()
	testenv.Slow(t, "runs "+programs[0])
	if runtime.GOOS == "windows" {
		t.Skip("the centre is deployed from Linux or macOS")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatalf("%s is not on PATH; run the tests with .ci/run, which installs it", program)
		} else if err != nil {
			t.Skipf("install %s to run this test", program)
		}
	}
}

// run returns what a program prints, and fails the test if the program fails.
func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return out
}

// checkCommand has the built binary parse a command line. With --help last it
// refuses unknown flags and malformed values, and runs nothing.
func checkCommand(t *testing.T, args []string) {
	t.Helper()
	help := run(t, testenv.Binary(t), append(args[:len(args):len(args)], "--help")...)
	if !bytes.Contains(help, []byte("Usage:\n  skilltail "+args[0])) {
		t.Errorf("skilltail has no command %q", args[0])
	}
}

// filesIn returns the paths that a command line's --…=/run/… flags name.
func filesIn(args []string) (paths []string) {
	for _, arg := range args {
		if _, value, _ := strings.Cut(arg, "="); strings.HasPrefix(value, "/run/") {
			paths = append(paths, value)
		}
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestScriptsAndManualUseRealFlags(t *testing.T) {
	need(t, "bash")
	run(t, "bash", "-n", "compose/smoke")
	command := regexp.MustCompile(`(?m)^\s*(?:quietly |eventually )?skilltail ([a-z].*)`)
	for _, path := range []string{"compose/setup", "compose/smoke", "../docs/deploy.md"} {
		lines := command.FindAllStringSubmatch(strings.ReplaceAll(read(t, path), "\\\n", ""), -1)
		if len(lines) == 0 {
			t.Errorf("found no command in %s", path)
		}
		for _, line := range lines {
			checkCommand(t, strings.Fields(line[1]))
		}
	}
}

func TestImageIsBuiltFromAllTheSource(t *testing.T) {
	const module = "github.com/skilltail/skilltail/"
	ignore := read(t, "../.dockerignore")
	packages := run(t, "go", "list", "-deps", module+"cmd/skilltail")
	for name := range strings.FieldsSeq(string(packages)) {
		path, ours := strings.CutPrefix(name, module)
		if folder, _, _ := strings.Cut(path, "/"); ours && !strings.Contains(ignore, "\n!"+folder+"\n") {
			t.Errorf(".dockerignore leaves out %s", path)
		}
	}
	goVersion := regexp.MustCompile(`\ngo (\d+\.\d+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	if !strings.Contains(read(t, "Dockerfile"), " golang:"+goVersion+" ") {
		t.Errorf("the Dockerfile does not build with Go %s, as go.mod asks", goVersion)
	}
}

func TestGoReleaserAcceptsItsConfiguration(t *testing.T) {
	need(t, "goreleaser")
	run(t, "goreleaser", "check", "../.goreleaser.yaml")
}
