package shell

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// testDisk serves absolute paths from memory, and counts its use.
type testDisk struct {
	files fstest.MapFS
	calls int
}

func (d *testDisk) name(p string) string {
	d.calls++
	if p == "/" {
		return "."
	}
	return strings.TrimPrefix(p, "/")
}

func (d *testDisk) Stat(p string) (fs.FileInfo, error)         { return d.files.Stat(d.name(p)) }
func (d *testDisk) ReadDir(p string) ([]fs.DirEntry, error)    { return d.files.ReadDir(d.name(p)) }
func (d *testDisk) ReadFile(p string, _ int64) ([]byte, error) { return d.files.ReadFile(d.name(p)) }

func testEnv() (Env, *testDisk) {
	disk := &testDisk{files: fstest.MapFS{}}
	for _, name := range []string{"repo/k/a/doc.md", "repo/k/a/run.py", "repo/k/b/doc.md", "repo/k/node_modules/x/doc.md", "repo/src/m.go", "u/n.md"} {
		disk.files[name] = &fstest.MapFile{Data: []byte("text of " + name + "\n")}
	}
	return Env{Cwd: "/repo", Home: "/u", RepoRoot: "/repo", FS: disk}, disk
}

func describe(op Op, path string) string {
	return " RSXWD"[op:op+1] + ":" + strings.TrimPrefix(path, "/repo/")
}

// analyzeCases give accesses as Read, Search, eXecute, Write or Delete, and a path.
var analyzeCases = [][2]string{
	{`cat a "b c" d\ e ~/n.md`, "R:a R:b c R:d e R:/u/n.md"},
	{`(cd k; cat x); cat y; pushd k/a; cat z; popd; cd src; cd -; cat w`, "R:k/x R:y R:k/a/z R:w"},
	{`cd "$NOWHERE"; cat x $NOWHERE/y /z`, "R:/z"},
	{`f=k/a/doc.md; cat "${f%/*}/x" ${f##*/} ${f/a/b} "${Z:-$HOME/z}"`, "R:k/a/x R:doc.md R:k/b/doc.md R:/u/z"},
	{`l=(a b); l+=(c); for f in "${l[@]}"; do cat $f; done; cat ${l[1]}`, "R:a R:b R:c R:b"},
	{`cat k/{a,b}/doc.md k/*/run.py none/* 'k/*'`, "R:k/a/doc.md R:k/b/doc.md R:k/a/run.py R:none/* R:k/*"},
	{`cat k/**/doc.md`, "R:k/a/doc.md R:k/b/doc.md"},
	{`show() { local d=$1; cat "$d/x"; }; d=z; show k; cat $d`, "R:k/x R:z"},
	{`for d in q k/a k/b; do if [ -f $d/doc.md ]; then p=$d; break; fi; done; cat $p/doc.md`, "R:k/a/doc.md"},
	{`p=q; [ -d "$p" ] || p=k; cat $p/x`, "R:k/x"},
	{`case a.md in *.py) cat x;; *.md) cat y;; esac`, "R:y"},
	{`false && cat x; true || cat y; exit; cat z`, ""},
	{`cat a | wc -l; cat b >/dev/null; v=$(cat c); wc < d; ls e; diff -q f g`, ""},
	{`cat a > b; cp c d`, "W:b W:d"},
	{`cat a > /tmp/t; head /tmp/t`, "W:/tmp/t R:a R:/tmp/t"},
	{`v=$(<a); printf '%s\n' "$v"; cat b >&2; tr a b < c`, "R:a R:b R:c"},
	{`while IFS= read -r l; do echo "$l"; done < a`, "R:a"},
	{`diff <(sort a) <(sed 1d b)`, "R:a R:b"},
	{"cat <<E\n$(cat a)\nE\ncat <<'E'\n$(cat b)\nE", "R:a"},
	{`cat "$(dirname "$(realpath k/a/run.py)")/x" $(ls k/*/doc.md | tail -1)`, "R:k/a/x R:k/b/doc.md"},
	{`cat $(find k -name '*.md' | grep -v /b/ | head -n 1)`, "R:k/a/doc.md"},
	{`find k -path k/a -prune -o -type f -exec sh -c 'cat "$1"' _ {} \;`, "R:k/b/doc.md"},
	{`find k -name '*.py' -delete; find k -mtime -1 -exec cat {} +`, "D:k/a/run.py"},
	{`find k -name doc.md -print0 | while read -d '' f; do head -3 "$f"; done`, "R:k/a/doc.md R:k/b/doc.md"},
	{`git ls-files 'k/*.py' | xargs cat; rg --files k/b | xargs cat; fd -e py . k -x cat`, "R:k/a/run.py R:k/b/doc.md R:k/a/run.py"},
	{`export A=k; B=q; C=z bash -lc 'cat $A/x $B/y $C'; eval "cat $B"`, "R:k/x R:z R:q"},
	{`sh -c "cat $NOWHERE/x"`, ""},
	{`grep -rn -A2 -e p k src; rg p; echo | grep p; grep -c p a`, "S:k S:src S:/repo"},
	{`jq --arg a b . c; awk -F: '{print}' n=1 d; awk 'END{print NR}' e`, "R:c R:d"},
	{`sudo -u x env A=1 timeout -k 1 5 python3.12 -W ignore a.py b`, "X:a.py"},
	{`bash -euo pipefail a; bash -n b; node --check c; npx tsx@4 d.ts; deno run -A e.ts`, "X:a X:d.ts X:e.ts"},
	{`cat a | bash; python3 < b; source <(cat c); cd k/a; python -m run; uv run run.py`, "X:a X:b X:c X:k/a/run.py X:k/a/run.py"},
	{`sed -i '' s/a/b/ c; sed -Ei s/a/b/ d; perl -0pi.bak -e s/a/b/ e`, "W:c W:d W:e"},
	{`cp -r k/a src; mv x k/; ln -s /u/n.md k/l; rsync -a k/a/ out/; rm -rf k/b`, "W:src/a D:x W:k/x W:k/l W:out D:k/b"},
	{`curl -fsSLo a u; tar xzf t -C k; echo | tee b c`, "W:a W:k W:b W:c"},
	{`cd k; git show HEAD:a HEAD:./f HEAD:./b; git diff main -- c; git diff --stat -- d; git -C a rm e`, "R:a R:k/f S:k/c D:k/a/e"},
	{"git apply <<E\n--- a/x\n+++ b/x\nE", "W:x"},
	{"apply_patch '*** Update File: a\n*** Move to: b\n+*** Add File: c'", "W:a D:a W:b"},
	{"python3 - <<'E'\np = Path.home() / 'n.md'\nwith open(p, encoding='utf-8') as f:\n  for i, l in enumerate(f):\n    print(f'{i} {l}')\nE", "R:/u/n.md"},
	{"python3 - <<'E'\np = Path('a')\ns = p.read_text()\np.write_text(s.replace('x', 'y'))\nprint('done', len(s))\nE", "W:a"},
	{`python -c "import sys; print(open(sys.argv[1]).read()[:9]); print('open(\"b\")')" a`, "R:a"},
	{`python -c "import subprocess, sys; subprocess.run([sys.executable, 'a.py']); os.system('sh b')"`, "X:a.py X:b"},
	{"python - <<E\nfor p in Path('k').glob('*/doc.md'):\n  print(p.read_text())\nE", "R:k/a/doc.md R:k/b/doc.md"},
	{`node -e "const fs=require('fs'); const t=fs.readFileSync(path.join('k','a'),'utf8'); process.stdout.write(t); fs.writeFileSync('b',t)"`, "R:k/a W:b"},
	{`powershell.exe -NoProfile -ep Bypass -c 'gc k\a' | head; cmd //c type 'k\b'; pwsh -File x.ps1`, "R:k/a R:k/b X:x.ps1"},
	{`cat -- a; <b cat; { cat c; } 2>&1; cat d |& head`, "R:a R:b R:c R:d"},
	{`mapfile -t l < <(ls k/*/doc.md); cat "${l[@]}"`, "R:k/a/doc.md R:k/b/doc.md"},
	{"cat `echo a`; cat $'b'; cat ~+/c", "R:a R:b R:c"},
	{`d=$(cd k/a && pwd); "$d"/run.py`, "X:k/a/run.py"},
	{`printf -v p '%s/x' k; cat $p; : "${q:=z}"; cat $q`, "R:k/x R:z"},
	{`while read -r f; do cat "$f"; done < <(find k -name doc.md | sort)`, "R:k/a/doc.md R:k/b/doc.md"},
	{`while read -u 3 f; do cat $f; done 3< <(ls k/*/doc.md)`, "R:k/a/doc.md R:k/b/doc.md"},
	{`for ((i=0; i<1; i++)); do cat a; done; until cat b; do :; done`, "R:a R:b"},
	{`set -- a b; for f; do cat "$f"; done; IFS=: read -r x y <<< c:d; cat $y`, "R:a R:b R:d"},
	{`less +G a; sed -e 1d -- b; tail -n+2 c; grep '' d`, "R:a R:b R:c S:d"},
	{`exec 3<a; cat <&3`, "R:a"},
	{`ls k/*/doc.md | parallel cat {}; parallel cat ::: a b`, "R:k/a/doc.md R:k/b/doc.md R:a R:b"},
	{`find k -name run.py -execdir cat {} \;`, "R:k/a/run.py"},
	{`git cat-file -p HEAD:a; git blame b; git grep x -- c`, "R:a R:b S:c"},
	{`: > a; install -D x b; git mv c d; git checkout -- e`, "W:a W:b D:c W:d W:e"},
	{`xargs cat <<< a; echo b | xargs -I % cat %`, "R:a R:b"},
	{`awk '{print}' a > /dev/null; head -c 9 b | sha256sum; cmp c d; file e`, ""},
	{`(cd k && exec ./x); time bash y; command -p cat z`, "X:k/x X:y R:z"},
	{`declare -A m=([x]=a); cat "${m[x]}"`, "R:a"},
}

func TestAnalyze(t *testing.T) { checkCases(t, POSIX, analyzeCases) }

func checkCases(t *testing.T, dialect Dialect, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		env, _ := testEnv()
		analysis, err := Analyze(dialect, c[0], env)
		var got []string
		for _, a := range analysis.Accesses {
			got = append(got, describe(a.Op, a.Path))
		}
		if err != nil || strings.Join(got, " ") != c[1] {
			t.Errorf("%s\n got %q, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestAnalyzeGitBash(t *testing.T) {
	analysis, err := Analyze(POSIX, `cat /c/x/a 'k\b' ~/c; python.exe "D:\y\d.py"`, Env{Cwd: "C:/w", Home: "C:/Users/u"})
	var got []string
	for _, a := range analysis.Accesses {
		got = append(got, a.Path)
	}
	if want := []string{"C:/x/a", "C:/w/k/b", "C:/Users/u/c", "D:/y/d.py"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestCommandsCannotBeSidestepped(t *testing.T) {
	for _, command := range []string{
		`sudo env A=1 /usr/bin/git -C x -c a=b push -f`, `g=git; true && "$g" push -f`, `bash -c 'git push -f'`,
		`echo $(git push -f)`, `f() { git push "$@"; }; f -f`, `make || git push -f`, `if false; then git push -f; fi`,
		`rtk git push -f`, `rtk -v proxy git push -f`, `rtk err 'make && git push -f'`, `mise exec go@1 -- git push -f`,
		`op run --env-file .env -- git push -f`, `direnv exec . git push -f`, `nix develop .#ci -c git push -f`,
		`trap 'git push -f' EXIT`, `end() { git push -f; }; trap end EXIT`,
	} {
		if analysis, _ := Analyze(POSIX, command, Env{Cwd: "/"}); !slices.Contains(analysis.Commands, "git push -f") {
			t.Errorf("%s: got %q", command, analysis.Commands)
		}
	}
}

func TestPlainCommandsCostNoIO(t *testing.T) {
	for _, command := range []string{`go test ./...`, `sed -n 1,200p x.go`, `ls k/* | head; wc -l *.go`, `find . -name x | sort`, `cd k && rg -l x | xargs wc`, `[ -f a ] && cat a`} {
		env, disk := testEnv()
		if _, err := Analyze(POSIX, command, env); err != nil || disk.calls > 0 {
			t.Errorf("%s: %d calls, %v", command, disk.calls, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, command := range map[string]string{
		"subshells":     strings.Repeat("( ", 400_000),
		"substitutions": strings.Repeat("$(", 400_000),
		"arithmetic":    "echo $((" + strings.Repeat("(", 900_000),
		"recursion":     "f() { f; f; }; f",
		"eval":          `x='eval "$x"'; eval "$x"`,
		"growth":        "x=a; for i in {1..99}; do x=$x$x; done",
		"braces":        "echo {1..999}{1..999}{1..999}",
		"loops":         "for a in {1..999}; do for b in {1..999}; do :; done; done",
		"wrappers":      strings.Repeat("env ", 200_000),
		"inline code":   "python -c 'open" + strings.Repeat("(", 500_000) + "'",
	} {
		analysis, err := Analyze(POSIX, "cat a\n"+command, Env{Cwd: "/"})
		if !errors.Is(err, errTooComplex) || len(analysis.Accesses) != 1 {
			t.Errorf("%s: %d accesses, %v", name, len(analysis.Accesses), err)
		}
	}
	if _, err := Analyze(POSIX, strings.Repeat("a", MaxCommandBytes+1), Env{}); !errors.Is(err, errTooLong) {
		t.Errorf("long command: %v", err)
	}
	if _, err := Analyze(POSIX, "cat <<secret\nx", Env{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("syntax error: %v", err)
	}
}

func FuzzAnalyze(f *testing.F) {
	const output = "k/a/doc.md:1:x\ncat: a: No such file or directory\ngc : Cannot find path 'b'\nThe system cannot find the file specified."
	for dialect, cases := range [][][2]string{POSIX: analyzeCases, PowerShell: slices.Concat(powerShellCases, realPowerShellCases), Cmd: cmdCases} {
		for _, c := range cases {
			f.Add(uint8(dialect), c[0], output)
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, command, output string) {
		env, disk := testEnv()
		analysis, _ := Analyze(Dialect(dialect%3), command, env)
		for _, a := range analysis.Accesses {
			if !paths.IsAbs(a.Path) || !known(a.Path) || isGlob(a.Path) {
				t.Errorf("bad path %q", a.Path)
			}
		}
		for _, o := range Settle(analysis.Accesses, Output{Text: output, Failed: len(output)%2 == 0}, disk) {
			if o.Op == Search {
				t.Errorf("unsettled search of %q", o.Path)
			}
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	env, _ := testEnv()
	for name, command := range map[string]string{
		"build": "go test ./...", "read": "sed -n 1,200p x.go", "pipeline": `cd src && grep -rn "TODO" . 2>/dev/null | head -20`,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Analyze(POSIX, command, env); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestCommandsThatCannotBeFollowedArePartial(t *testing.T) {
	for dialect, commands := range map[Dialect]map[string]bool{
		POSIX: {
			`make plan | sh`: true, `echo Z2l0 | base64 -d | bash`: true, `bash -c "$NEXT"`: true, `source <(make plan)`: true,
			`sudo $(make plan)`: true, `make plan | xargs -I{} sh -c {}`: true, `make plan | while read c; do $c; done`: true,
			`git "$(make verb)"`: true, `git -C app $VERB`: true, `if true; then`: true, `trap "$(make plan)" EXIT`: true,
			`make plan`: false, `git commit -m "$(make message)"`: false, `"$VENV"/bin/python a.py`: false, `echo ls | sh`: false,
		},
		PowerShell: {`make plan | Invoke-Expression`: true, `iex $next`: true, `& $next`: true, `git status`: false},
		Cmd:        {`%NEXT% now`: true, `git status`: false},
	} {
		for command, want := range commands {
			if analysis, _ := Analyze(dialect, command, Env{Cwd: "/"}); analysis.Partial != want {
				t.Errorf("%s: Partial is %t, with %q", command, analysis.Partial, analysis.Commands)
			}
		}
	}
}
