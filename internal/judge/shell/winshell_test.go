package shell

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var powerShellCases = [][2]string{
	{`GET-CONTENT -Tot 5 k\a, 'b c' -Enc utf8; gc -LiteralPath:~\n.md; cat -Raw "$env:UserProfile\x"; type $HOME\y`, "R:k/a R:b c R:/u/n.md R:/u/x R:/u/y"},
	{"gc `\n a` b # gc c\n<# gc d #> gc 'it''s'", "R:a b R:it's"},
	{`$D = Join-Path $PWD k -ChildPath a; gc (Join-Path -Path k a doc.md); gc "$(Split-Path k\a\x)\y"; gc (Resolve-Path z).Path`, "R:k/a/doc.md R:k/a/y R:z"},
	{`Push-Location k; gc a; Pop-Location; sl -Path src; gc ..\b; cd $nowhere; gc c`, "R:k/a R:b"},
	{`$l = @('a'); $l += 'b'; foreach ($f in $l) { gc "k\${f}.md" }; gc $l[-1]; gc ('k\{0}' -f 'c'); gc ('k\' + 'd')`, "R:k/a.md R:k/b.md R:b R:k/c R:k/d"},
	{`if (Test-Path q) { $p = 'q' } elseif (-not (Test-Path k)) { $p = 'z' } else { $p = 'k' }; gc $p\x`, "R:k/x"},
	{`try { gc a -ea Stop } catch [System.IO.IOException] { Write-Host $_.Exception.Message } finally { gc b }`, "R:a R:b"},
	{`gci k -r -fi DOC.md | gc; ls k -Directory | ? Name -eq b | % { gc "$($_.FullName)\x" }`, "R:k/a/doc.md R:k/b/doc.md R:k/b/x"},
	{`dir k -Recurse -File | Where-Object { $_.Extension -ne '.md' -and $_.Name -like 'r*' } | select -First 1 -Exp FullName | % { gc $_ }`, "R:k/a/run.py"},
	{`gci k\*\doc.md | sls x; sls x a -Context 1,2; gc b | sls x; sls x c -Quiet; sls x d -List | select Path`, "S:k/a/doc.md S:k/b/doc.md S:a R:b"},
	{`gc a | measure -Line; gc b | Out-Null; $x = gc c; (gc d).Count; [void](gc e); gc f > $null; $null = gc g; Get-FileHash h; (gc i -Raw) -match 'x'`, ""},
	{`$x = gc a; $x[0..9] -join ' '; $y = gc b; Write-Host "is $y"; $i = 0; gc c | % { $i++; '{0,4}: {1}' -f $i, $_ }`, "R:a R:b R:c"},
	{`(gc a) -match 'x'; foreach ($d in @('k', 'z')) { gc ($d + '\b') }`, "R:a R:k/b R:z/b"},
	{`$ErrorActionPreference='Stop'; $OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); chcp 65001 >$null; gc -Path "a" -Encoding UTF8 | Select-Object -Index (0..9)`, "R:a"},
	{`'a','b' | % { "== $_ =="; gc "k/$_/doc.md" -Head 5 }; (gci k -Recurse -Filter *.py).FullName | % { py $_ }; gc (gi c)`, "R:k/a/doc.md R:k/b/doc.md X:k/a/run.py R:c"},
	{`gc ${env:USERPROFILE}\a; gc (Join-Path ([Environment]::GetFolderPath('UserProfile')) 'b'); Write-Output (gc c); gc d|Out-String -Width 200`, "R:/u/a R:/u/b R:c R:d"},
	{`gci k | % { [PSCustomObject]@{ N = $_.Name; L = (gc (Join-Path $_.FullName doc.md)).Count } } | ft -AutoSize; gc a | Set-Clipboard`, ""},
	{`$r = New-Object IO.StreamReader('a'); $r.ReadToEnd(); $r.Close(); sls -Path b -Pattern x | % { $_.Line }; if ($LASTEXITCODE -ne 0) { exit 1 }; gc c`, "R:a S:b R:c"},
	{`$l = gc a; for ($i = 0; $i -lt $l.Count; $i++) { $l[$i] }; gc b -Raw | ConvertFrom-Json | fl`, "R:a R:b"},
	{`[IO.File]::ReadAllLines([IO.Path]::Combine($HOME, 'a')); [System.IO.File]::WriteAllText("$PWD\b", 'x', [Text.UTF8Encoding]::new($false))`, "R:/u/a W:b"},
	{`& .\a.ps1 -X 1; . "k\b.ps1"; k\c.cmd; & 'C:\Py\Python.EXE' d.py; iex (gc e -Raw); Start-Process python -ArgumentList 'f.py','x' -Wait`, "X:a.ps1 X:k/b.ps1 X:k/c.cmd X:d.py X:e X:f.py"},
	{`'x' >> a; sc b x; 'x' | Add-Content c; 'x' | Out-File -FilePath d; ni e -Force; ni f -ItemType Directory; ri g -WhatIf`, "W:a W:b W:c W:d W:e"},
	{`(gc a) -replace 'x','y' | Set-Content a; cp b -Dest k; mv c d; ren k\e f; gci k -r -inc *.py | rm -fo`, "W:a W:k/b D:c W:d D:k/e W:k/f D:k/a/run.py"},
	{"@\"\ngc a \"$(gc b)\"\n\"@\n@'\nprint(open(r'k\\c').read())\n'@ | python -", "R:b R:k/c"},
	{`function Show([string]$Name, $Dir = 'k') { gc "$Dir\$Name" }; Show a; show -Dir z b; $o = @{ Path = 'c' }; gc @o; & { gc d }`, "R:k/a R:z/b R:c R:d"},
	{`$env:D = 'k'; bash -c 'cat $D/a'; cmd /c "cd /d %d% && type b"; pwsh -nop -enc ZwBjACAAYwA=; pwsh { gc d }`, "R:k/a R:k/b R:c R:d"},
	{`gc "$(git rev-parse --show-toplevel)/a" 2>&1 && rg -n x k\b; rg --files k\b | % { gc $_ }; echo 'gc c'`, "R:a S:k/b R:k/b/doc.md"},
}

// realPowerShellCases are what the real pwsh does. TestAgainstRealPowerShell has the like of each.
var realPowerShellCases = [][2]string{
	// Names and parameters.
	{`Microsoft.PowerShell.Management\Get-Content a; gc -- b; gc c -TotalCount 0; sls -SimpleMatch x d`, "R:a R:b S:d"},
	{`Set-Content -NoNewline a b; Set-Content c -NoNewline d; Set-Content -NoNewline -Path e f`, "W:b W:c W:e"},
	{`function f([switch]$All, $Name) { if ($All) { gc $Name } }; f -All a; f b`, "R:a"},
	{`icm { param($f) gc $f } -ArgumentList a; & ([scriptblock]::Create((gc b -Raw)))`, "R:a X:b"},
	// Wildcards and listings.
	{`gc k\[b-c]\DOC.*; gc k\**\*.py; gc **\run.py; gc -LiteralPath k\[ab]`, "R:k/b/doc.md R:k/a/run.py R:**/run.py R:k/[ab]"},
	{`gci . -Recurse -File | select -First 1 | gc; gci k -Directory | sort Name -Desc | select -First 1 | % { gc $_\x }`, "R:k/a/doc.md R:k/b/x"},
	{`gci k\a | sort LastWriteTime | select -Last 1 | gc; gci k\b | sort Length | gc`, "R:k/b/doc.md"},
	{`[IO.Directory]::GetFiles('k', '*.py', 'AllDirectories') | % { gc $_ }; cp k\a\* src -Exclude *.md`, "R:k/a/run.py W:src/run.py"},
	// .NET keeps the folder that the process started in.
	{`cd src; gc ([IO.Directory]::GetFiles('k/b'))`, "R:src/k/b/doc.md"},
	{`cd k; [IO.File]::ReadAllText('a'); [Environment]::CurrentDirectory = $PWD; [IO.File]::ReadAllText('b')`, "R:a R:k/b"},
	{`(gi a).CopyTo('b'); (gi c).MoveTo('d'); [string]::IsNullOrEmpty((gc e))`, "W:b D:c W:d"},
	// Values.
	{`($t = gc a); $($u = gc b); gc c -OutVariable v | Out-Null; $v; gc d | tee -Variable w | Out-Null; $w`, "R:a R:c R:d"},
	{`if ((gc a -Raw) -match 'x(.*)') { $Matches[1] }; $f = if (Test-Path q) { 'b' } else { 'c' }; gc $f`, "R:a R:c"},
	{`gc ('k\X' -replace 'x', 'a'); gc ('b,c' -split ','); gc 'd e'.Split(' '); gc ('f/'.TrimEnd('/') + 'g')`, "R:k/a R:b R:c R:d R:e R:fg"},
	{`$h = @{ A = 'b' }; gc $h.Keys; gc $h.Values; $h.GetEnumerator() | % { gc "$($_.Key)\$($_.Value)" }`, "R:A R:b R:A/b"},
	// Scopes and control.
	{`$f = 'a'; & { $f = 'b' }; gc $f; . { $f = 'c' }; gc $f; function s { $script:f = 'd' }; s; gc $f`, "R:a R:c R:d"},
	{`$l = 'a', 'b'; for ($i = 0; $i -lt $l.Count; $i++) { gc $l[$i] }; function f { process { gc $_ } }; 'c', 'd' | f`, "R:a R:b R:c R:d"},
	{`switch ('b') { a { gc a } b { gc b } default { gc c } }; switch -Regex -File d { 'x' { $_ } }`, "R:b R:d"},
}

var cmdCases = [][2]string{
	{`@TYPE k\a "b c" & more +3 d && more < e | findstr x & type %UserProfile%\f`, "R:k/a R:b c R:d R:e R:/u/f"},
	{"set \"D=k\\a\"\r\ncd /D %d%\r\nrem type x\r\ncall run.bat & python ..\\y.py", "X:k/a/run.bat X:k/y.py"},
	{`findstr /n /c:"a b" x & findstr /s/i y k\*.py & findstr /m y z & find /c "y" z & type z > nul & echo type z ^& type z`, "S:x S:k/a/run.py"},
	{`copy /y a k & del /q b & rd /s /q k\b & ren k\c d & echo x>>e & type nul > f & xcopy /e g h`, "W:k/a D:b D:k/b D:k/c W:k/d W:e W:f W:h"},
	{`if exist a (type a) else (type b)`, "R:a R:b"},
	{`for /d %d in (k\a k\b) do @type "%d\x"`, "R:k/a/x R:k/b/x"},
	{`for /f "delims=" %%f in ('dir /s /b k\*.py') do type "%%~ff"`, "R:k/a/run.py"},
	{`powershell -Command "gc a | select -First 1" & cmd /c "type b"`, "R:a R:b"},
}

func TestAnalyzePowerShell(t *testing.T) {
	checkCases(t, PowerShell, powerShellCases)
	checkCases(t, PowerShell, realPowerShellCases)
}

func TestAnalyzeCmd(t *testing.T) { checkCases(t, Cmd, cmdCases) }

func TestDamagedWindowsCommands(t *testing.T) {
	env, _ := testEnv()
	for dialect, cases := range map[Dialect][][2]string{PowerShell: slices.Concat(powerShellCases, realPowerShellCases), Cmd: cmdCases} {
		for _, c := range cases {
			for i := range len(c[0]) {
				head, tail := c[0][:i], c[0][i+1:]
				for _, command := range []string{head, tail, head + tail, head + " // " + tail, head + " $null " + tail} {
					analysis, _ := Analyze(dialect, command, env)
					if slices.ContainsFunc(analysis.Accesses, func(a Access) bool { return !known(a.Path) || isGlob(a.Path) }) {
						t.Errorf("%s: got %v", command, analysis.Accesses)
					}
				}
			}
		}
	}
}

func TestWindowsCommands(t *testing.T) {
	for _, command := range []string{`$g = 'GIT.exe'; & $g push -f`, `cmd /c "git push -f"`, `if ($false) { git push -f }`, `iex 'git push -f'`} {
		if analysis, _ := Analyze(PowerShell, command, Env{Cwd: "C:/"}); !slices.Contains(analysis.Commands, "git push -f") {
			t.Errorf("%s: got %q", command, analysis.Commands)
		}
	}
	env, disk := testEnv()
	if _, err := Analyze(PowerShell, `gci -Recurse | sort Length | select -First 5; gc a`, env); err != nil || disk.calls > 0 {
		t.Errorf("a listing that is only shown: %d calls, %v", disk.calls, err)
	}
}

func TestSettleWindows(t *testing.T) {
	const absent = "The system cannot find the file specified.\r\n"
	for _, c := range [][3]string{
		{`gc a; gc b`, "Get-Content : Cannot find path 'C:\\W\\a' because it does not exist.\r\nAt line:1 char:1\r\ntext", "R:C:/w/a! R:C:/w/b"},
		{`gc k\long`, "gc : Cannot find path \r\n'C:\\w\\k\\lo\r\nng' because it does not exist.", "R:C:/w/k/long!"},
		{`gc a`, "\x1b[31;1mGet-Content: \x1b[0m\nLine |\n   2 |  gc a\n     |  ~~~~\n     | Cannot find path 'C:\\w\\a' because it does not exist.", "R:C:/w/a!"},
		{`cd q; gc a`, "Set-Location: Cannot find path 'C:\\w\\q' because it does not exist.", ""},
		{`[IO.File]::ReadAllText('a')`, `Exception calling "ReadAllText" with "1" argument(s): "Could not find file 'C:\w\a'."`, "R:C:/w/a!"},
		{`.\a.ps1`, `.\a.ps1 : File C:\w\a.ps1 cannot be loaded because running scripts is disabled on this system.`, "X:C:/w/a.ps1!"},
		{`& .\a.ps1`, `& : The term '.\a.ps1' is not recognized as the name of a cmdlet`, "X:C:/w/a.ps1!"},
		{`cmd /c type a`, absent, "R:C:/w/a!"},
		{`cmd /c type a b`, "text\n" + absent + "Error occurred while processing: b.", "R:C:/w/a R:C:/w/b!"},
		{`sls x k\a.md, k\b.md -Context 1`, "  k\\b.md:1:y\n> k\\b.md:2:x", "R:C:/w/k/b.md"},
		{`sls x 'k\a b.md', C:\y\b.md, c.md`, "k\\a\nb.md:1:x\nC:\\y\\b.m\nd\n:2:x", "R:C:/w/k/a b.md R:C:/y/b.md"},
		{`sls x a.md; 'done'`, "done", ""},
		{`sls x a.md; Write-Host done`, "done", ""},
		{`git status; sls x a.md`, "clean", ""},
		{`sls x a.md`, "…the end of a long line", "R:C:/w/a.md"},
		{`sls x a.md | % Line`, "x", "R:C:/w/a.md"},
		{`gc a | sls x`, "\x1b[?1h\x1b[?1l", ""},
		{`gc a -ea Stop; gc b`, `Get-Content: Cannot find path 'C:\w\a' because it does not exist.`, "R:C:/w/a!"},
		{`gc k\*\a`, `Get-Content: An object at the specified path k\*\a does not exist, or has been filtered`, "R:C:/w/k/*/a!"},
		{`'x' | Out-File a -NoClobber; 'done'`, "Out-File: The file 'C:\\w\\a' already exists.\ndone", "W:C:/w/a!"},
		{`mv a b; ren a c; cp a d; [IO.File]::Copy('a', 'e')`, `Move-Item: Cannot find path 'C:\w\a' because it does not exist.`, "D:C:/w/a! D:C:/w/a!"},
	} {
		analysis, err := Analyze(PowerShell, c[0], Env{Cwd: "C:/w"})
		if got := describeOutcomes(Settle(analysis.Accesses, Output{Text: c[1]}, nil)); err != nil || got != c[2] {
			t.Errorf("%s: got %q, %v; want %q", c[0], got, err, c[2])
		}
	}
}

func TestSettlePowerShellByTheDisk(t *testing.T) {
	for _, c := range [][3]string{
		{`try { gc q -ea Stop } catch { gc k/a/doc.md }`, "text of repo/k/a/doc.md", "R:q! R:k/a/doc.md"},
		{`& k\q.ps1; & k\a\run.py`, "&: The module 'k' could not be loaded. For more information", "X:k/q.ps1! X:k/a/run.py"},
		{`if (Test-Path q) { gc k/a/doc.md } else { gc z }`, "gc:\nLine |\n     | Cannot find path '/repo/z' because", "R:z!"},
		{`& ~/q.ps1; 'done'`, "&: The term '~/q.ps1' is not recognized as a name of a cmdlet\ndone", "X:/u/q.ps1!"},
	} {
		env, disk := testEnv()
		analysis, err := Analyze(PowerShell, c[0], env)
		if got := describeOutcomes(Settle(analysis.Accesses, Output{Text: c[1]}, disk)); err != nil || got != c[2] {
			t.Errorf("%s: got %q, %v; want %q", c[0], got, err, c[2])
		}
	}
}

func TestFailureOfOneBranchDoesNotRunTheOther(t *testing.T) {
	env, disk := testEnv()
	analysis, err := Analyze(PowerShell, `if (Test-Path k) { gc q } else { gc k/a/doc.md }`, env)
	output := Output{Text: "Get-Content: Cannot find path '/repo/q' because it does not exist.", Failed: true}
	if got := describeOutcomes(Settle(analysis.Accesses, output, disk)); err != nil || got != "R:q!" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWindowsLimits(t *testing.T) {
	for dialect, commands := range map[Dialect][]string{
		PowerShell: {
			strings.Repeat("(", 900_000), strings.Repeat(`"$(`, 300_000), strings.Repeat("!", 900_000), "1" + strings.Repeat("+1", 400_000),
			"function f { f; f }; f", "$x = 'aa'" + strings.Repeat("; $x = $x -replace 'a', $x", 99), `$x = 'iex $x'; iex $x`, "$x = 'a'" + strings.Repeat("; $x += $x", 99), "$x = 1,2" + strings.Repeat("; $x += $x", 99),
		},
		Cmd: {strings.Repeat("(", 900_000), strings.Repeat("cmd /c ", 100_000), "set x=a" + strings.Repeat("\nset x=%x%%x%", 99)},
	} {
		for i, command := range commands {
			if analysis, err := Analyze(dialect, "type a\n"+command, Env{Cwd: "/"}); !errors.Is(err, errTooComplex) || len(analysis.Accesses) != 1 {
				t.Errorf("dialect %d, command %d: %d accesses, %v", dialect, i, len(analysis.Accesses), err)
			}
		}
	}
	if _, err := Analyze(PowerShell, "gc 'secret", Env{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("syntax error: %v", err)
	}
}
