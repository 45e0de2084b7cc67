//go:build unix

package shell

import (
	"bufio"
	"context"
	"encoding/base64"
	goflag "flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	pwshCommands = goflag.Int("pwsh-commands", 200, "how many generated commands to run in the real PowerShell")
	pwshSeed     = goflag.Uint64("pwsh-seed", 1, "seed of the generated commands")
)

// TestAgainstRealPowerShell runs generated commands in pwsh, and compares what
// they showed, ran and changed with what Analyze and Settle make of them.
func TestAgainstRealPowerShell(t *testing.T) {
	program := findPowerShell(t)
	folder := newScratch(t)
	shell := startPowerShell(t, program, folder)
	random := rand.New(rand.NewPCG(*pwshSeed, 0))
	env := Env{Cwd: folder.path(scratchWork), Home: folder.path(scratchHome), FS: realDisk{}}
	seen := map[Op]int{}
	for range *pwshCommands {
		command := generateCommand(random, folder.root)

		// A transcript is read after its commands ran. But a listing of what is
		// then deleted can be followed only beforehand, as the guard does.
		analysis, err := Analyze(PowerShell, command.text, env)
		output := shell.run(command.text)
		if !command.deletesListed {
			analysis, err = Analyze(PowerShell, command.text, env)
		}
		predicted := Settle(analysis.Accesses, output, env.FS)

		actual := folder.observe(output.Text)
		for _, o := range actual {
			seen[o.Op]++
		}
		if wrong := disagreements(predicted, actual); err != nil || len(wrong) > 0 {
			report := fmt.Sprintf("%s\nwrong: %s (error: %v)\noutput: %.600q", command.text, strings.Join(wrong, ", "), err, output.Text)
			t.Error(strings.ReplaceAll(report, folder.root, ""))
		}
	}
	t.Logf("%d commands showed %d files, ran %d, wrote %d and deleted %d", *pwshCommands, seen[Read], seen[Run], seen[Write], seen[Delete])
	if len(seen) < 4 {
		t.Error("the commands did not read, run, write and delete")
	}
}

// disagreements lists what happened but was not predicted, and the reverse.
func disagreements(predicted, actual []Outcome) (wrong []string) {
	predicted = slices.DeleteFunc(predicted, func(o Outcome) bool {
		// A wildcard that matches nothing is kept as it is, since its files may have gone. It names none.
		return o.Failed || o.Op == Read && strings.Contains(o.Path, "*")
	})
	covers := func(p, a Outcome) bool {
		// A change may be told by its folder or its wildcard.
		return p.Op == a.Op && (p.Path == a.Path || (p.Op == Write || p.Op == Delete) && fitsWildcards(p.Path, a.Path))
	}
	for _, a := range actual {
		if !slices.ContainsFunc(predicted, func(p Outcome) bool { return covers(p, a) }) {
			wrong = append(wrong, "missed "+describe(a.Op, a.Path))
		}
	}
	for _, p := range predicted {
		if !slices.ContainsFunc(actual, func(a Outcome) bool { return covers(p, a) }) {
			wrong = append(wrong, "invented "+describe(p.Op, p.Path))
		}
	}
	return wrong
}

func findPowerShell(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("not with -short: it starts PowerShell")
	}
	program, err := exec.LookPath("pwsh")
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("PowerShell 7 is not installed: %v", err)
	} else if err != nil {
		t.Fatalf("%v; install PowerShell 7", err)
	}
	return program
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type realDisk struct{}

func (realDisk) Stat(p string) (fs.FileInfo, error)         { return os.Stat(p) }
func (realDisk) ReadDir(p string) ([]fs.DirEntry, error)    { return os.ReadDir(p) }
func (realDisk) ReadFile(p string, _ int64) ([]byte, error) { return os.ReadFile(p) }

// A scratch is the folder that commands run in. Each line of its files holds
// the file's number, and a script logs its number when it runs.
type scratch struct {
	t    *testing.T
	root string
	// files holds the text that each path has before a command.
	files map[string]string
}

var shownMarker = regexp.MustCompile(`(?i)marker(\d+)x`)

func newScratch(t *testing.T) *scratch {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &scratch{t: t, root: root, files: map[string]string{}}
	for i, name := range scratchFiles {
		text := strings.Repeat(fmt.Sprintf("some text with marker%dx\n", i), 4)
		if strings.HasSuffix(name, ".ps1") {
			text = fmt.Sprintf("[IO.File]::AppendAllText($env:RUN_LOG, '%d ') # some text with marker%dx\n", i, i)
		}
		s.files[s.path(name)] = text
	}
	s.restore(slices.Collect(maps.Keys(s.files)))
	return s
}

func (s *scratch) path(name string) string { return s.root + "/" + name }

func (s *scratch) restore(files []string) {
	for _, file := range files {
		must(s.t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(s.t, os.WriteFile(file, []byte(s.files[file]), 0o600))
	}
}

// observe returns what the last command did, and undoes it.
func (s *scratch) observe(output string) (actual []Outcome) {
	// Markers tell what was shown, and the log what ran.
	shown := map[string]bool{}
	for _, match := range shownMarker.FindAllStringSubmatch(output, -1) {
		shown[match[1]] = true
	}
	log, _ := os.ReadFile(s.path("ran")) // absent if no script has run
	must(s.t, os.RemoveAll(s.path("ran")))
	for i, name := range scratchFiles {
		if shown[fmt.Sprint(i)] {
			actual = append(actual, Outcome{Op: Read, Path: s.path(name)})
		}
		if slices.Contains(strings.Fields(string(log)), fmt.Sprint(i)) {
			actual = append(actual, Outcome{Op: Run, Path: s.path(name)})
		}
	}

	// The files tell what was written and deleted.
	gone := maps.Clone(s.files)
	var changed, folders []string
	must(s.t, filepath.WalkDir(s.path(scratchHome), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			folders = append(folders, file)
			return err
		}
		text, err := os.ReadFile(file)
		before, existed := s.files[file]
		delete(gone, file)
		if err != nil || existed && string(text) == before {
			return err
		}
		actual = append(actual, Outcome{Op: Write, Path: file})
		if existed {
			changed = append(changed, file)
		}
		return os.Remove(file)
	}))
	for file := range gone {
		actual = append(actual, Outcome{Op: Delete, Path: file})
		changed = append(changed, file)
	}
	if len(changed) > 0 || slices.ContainsFunc(actual, func(o Outcome) bool { return o.Op == Write }) {
		for _, folder := range slices.Backward(folders) {
			_ = os.Remove(folder) // only an empty one goes
		}
	}
	s.restore(changed)
	return actual
}

// A realShell is one pwsh that takes command after command from its input.
type realShell struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Reader
}

// windowsAliases gives pwsh the aliases that it has only on Windows.
const windowsAliases = `@{cat='Get-Content'; ls='Get-ChildItem'; cp='Copy-Item'; mv='Move-Item'; rm='Remove-Item'; rmdir='Remove-Item'; ` +
	`ac='Add-Content'; sort='Sort-Object'; tee='Tee-Object'; write='Write-Output'}.GetEnumerator() | % { Set-Alias $_.Key $_.Value }`

func startPowerShell(t *testing.T, program string, folder *scratch) *realShell {
	// Stop a command that waits for input while there is time to say which.
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-2*time.Second))
		t.Cleanup(cancel)
	}
	own, home := t.TempDir(), folder.path(scratchHome)
	cmd := exec.CommandContext(ctx, program, "-NoProfile", "-NoLogo", "-NonInteractive", "-Command", "-")
	cmd.Dir = folder.path(scratchWork)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "RUN_LOG=" + folder.path("ran"),
		"TMPDIR=" + own, "XDG_CACHE_HOME=" + own, "XDG_CONFIG_HOME=" + own, "XDG_DATA_HOME=" + own,
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "POWERSHELL_DIAGNOSTICS_OPTOUT=1",
		"DOTNET_EnableDiagnostics=0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
	}
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait() // it is killed by now
	})
	_, err = fmt.Fprintf(input, "%s; $start = $PWD.Path\n", windowsAliases)
	must(t, err)
	return &realShell{t: t, input: input, output: bufio.NewReader(output)}
}

// run gives a command a scope of its own and the first folder. As with
// `pwsh -Command`, it has failed if its last statement did, or was not reached.
func (s *realShell) run(command string) Output {
	const end = "end of output, succeeded: "
	encoded := base64.StdEncoding.EncodeToString([]byte(command + "\n$global:succeeded = $?"))
	_, err := fmt.Fprintf(s.input, "$succeeded = $false; Set-Location -LiteralPath $start; "+
		"& ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('%s'))))\n"+
		"[Console]::WriteLine(\"%s$succeeded\")\n", encoded, end)
	must(s.t, err)
	var text strings.Builder
	for {
		line, err := s.output.ReadString('\n')
		if err != nil {
			s.t.Fatalf("pwsh ended during %s: %v\n%s", command, err, text.String()+line)
		}
		last, succeeded, ended := strings.Cut(line, end)
		text.WriteString(last)
		if ended {
			return Output{Text: text.String(), Failed: !strings.HasPrefix(succeeded, "True")}
		}
	}
}
