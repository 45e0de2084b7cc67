package shell

import "strings"

// A program is what is known about a command. Lists are separated by spaces.
type program struct {
	run func(*call, program)
	// valued lists the flags that take a value.
	valued string
	// skip is the number of leading operands that are neither files nor the
	// wrapped command, unless one of the code flags is given.
	skip int
	// code lists the flags that carry a script or a pattern.
	code string
	// silent lists the flags under which no content is shown, or nothing is run.
	silent string
	// inPlace lists the flags under which the operands are rewritten.
	inPlace string
	// output lists the flags that name where to write, and dir those that name
	// the folder to work in.
	output, dir string
	// verbs lists the subcommands that run a command or a script.
	verbs string
	// op is what is done to each operand.
	op Op
	// keepsGlobs spares the I/O of expanding wildcards before run.
	keepsGlobs bool
}

const (
	grepValued    = "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context --context --include --exclude --exclude-dir --label"
	grepSilent    = "-l -c -q --files-with-matches --files-without-match --count --quiet --silent"
	grepRecursive = "-r -R --recursive"
	rgValued      = "-e -f -m -A -B -C -g -t -T -j -M -r -d -E --regexp --file --max-count --after-context --before-context --context --glob --iglob --type --type-not --type-add --threads --max-columns --replace --max-depth --max-filesize --color --colors --sort --sortr --encoding --ignore-file"
	uvValued      = "--with -w --with-requirements --with-editable --python -p --project --directory --package --extra --group --env-file --from --index --index-url --extra-index-url --cache-dir --spec"
)

// lookupProgram is the table of programs. One that isn't listed touches no file
// and shows none of its input. What isIdle says of a program must agree with it.
func lookupProgram(name string) program {
	if strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pypy") {
		name = strings.TrimRight(name, "0123456789.")
	}
	switch name {
	// Readers and filters.
	case "cat", "tac", "rev", "more", "less", "zcat", "zless", "view", "col", "colordiff", "lolcat", "mdcat", "expand", "unexpand":
		return program{run: runReader}
	case "head", "tail", "ghead", "gtail":
		return program{run: runReader, valued: "-n -c --lines --bytes"}
	case "nl":
		return program{run: runReader, valued: "-b -n -w -s -v -i"}
	case "bat", "batcat", "glow":
		return program{run: runReader, valued: "-l -r -H -s -w --language --line-range --style --paging --color --theme"}
	case "cut", "paste":
		return program{run: runReader, valued: "-d -f -c -b"}
	case "fold", "fmt", "pr", "column", "strings", "xxd", "od", "hexdump", "base64", "uniq", "comm":
		return program{run: runReader, valued: "-w -l -n -N -A"}
	case "sort":
		return program{run: runReader, valued: "-k -t -o -S", output: "-o"}
	case "iconv", "pandoc":
		return program{run: runReader, valued: "-f -t -o --from --to --output", output: "-o --output"}
	case "diff", "sdiff":
		return program{run: runReader, valued: "-U -C -x -I -W --label --exclude", silent: "-q --brief"}
	case "tr":
		return program{run: runReader, skip: 2}
	case "sed", "gsed":
		return program{run: runSed, valued: "-e -f --expression --file", skip: 1, code: "-e -f --expression --file", inPlace: "-i -I --in-place"}
	case "awk", "gawk", "mawk", "nawk":
		return program{run: runAwk, valued: "-F -v -f -i -e", skip: 1, code: "-f -e", inPlace: "-i"}
	case "jq", "yq", "gojq":
		return program{run: runJQ, valued: "-f --indent --from-file", skip: 1, code: "-f --from-file", inPlace: "-i --inplace"}
	case "grep", "egrep", "fgrep", "ggrep", "zgrep", "ugrep":
		return program{run: runGrep, valued: grepValued, skip: 1, code: "-e -f --regexp --file", silent: grepSilent + " -L"}
	case "rg", "ag", "ack":
		return program{run: runGrep, valued: rgValued, skip: 1, code: "-e -f --regexp --file --files", silent: grepSilent + " --files --count-matches"}
	case "findstr":
		return program{run: runFindstr, keepsGlobs: true}
	case "tee":
		return program{run: runTee}
	case "dd":
		return program{run: runDD}

	// Programs that make text.
	case "echo", "printf":
		return program{run: runEcho, keepsGlobs: true}
	case "pwd", "dirname", "basename", "realpath", "readlink", "cygpath":
		return program{run: runPathTool, valued: "-s", keepsGlobs: true}
	case "ls":
		return program{run: runList, keepsGlobs: true}
	case "find", "gfind":
		return program{run: runFind, keepsGlobs: true}
	case "fd", "fdfind":
		return program{run: runFd, valued: "-e -t -d -E --extension --type --max-depth --exclude"}
	case "true", ":", "false", "test", "[":
		return program{run: runTest, keepsGlobs: true}
	case "mkdir", "chmod", "sleep", "date", "wc", "shopt":
		return program{run: runHarmless, keepsGlobs: true}

	// Writers.
	case "cp", "mv", "ln":
		return program{run: runCopy, valued: "-t -S --target-directory"}
	case "install":
		return program{run: runCopy, valued: "-t -m -o -g --target-directory --mode", silent: "-d"}
	case "rsync", "scp":
		return program{run: runCopy, valued: "-e -f --exclude --include --filter --exclude-from", silent: "-n --dry-run"}
	case "xcopy", "robocopy":
		return program{run: runTreeCopy, keepsGlobs: true}
	case "rm", "unlink", "trash", "shred":
		return program{run: runOnOperands, op: Delete}
	case "touch", "truncate", "dos2unix", "unix2dos", "sponge":
		return program{run: runOnOperands, op: Write, valued: "-s -d -t -r"}
	case "prettier", "gofmt", "shfmt", "markdownlint", "markdownlint-cli2", "eslint":
		return program{run: runOnOperands, op: Write, valued: "--config -c", inPlace: "-w --write --fix"}
	case "curl":
		return program{run: runToOutput, valued: "-o --output -H -d -X -u -A", output: "-o --output"}
	case "wget":
		return program{run: runToOutput, valued: "-O -P", output: "-O -P --output-document"}
	case "unzip":
		return program{run: runToOutput, valued: "-d", output: "-d", silent: "-l -t -p"}
	case "tar":
		return program{run: runTar, valued: "-C -f --directory --file", output: "-C --directory"}
	case "apply_patch", "applypatch", "apply-patch":
		return program{run: runApplyPatch}
	case "patch":
		return program{run: runPatch, valued: "-p -i -d -o", dir: "-d", silent: "--dry-run"}
	case "git":
		return program{run: runGit, valued: "-C -c --git-dir --work-tree --namespace", keepsGlobs: true}

	// Interpreters.
	case "bash", "sh", "zsh", "dash", "ksh", "ash":
		return program{run: runShell, valued: "-o -O --rcfile --init-file", silent: "-n --version"}
	case "python", "pypy", "py":
		return program{run: runPython, valued: "-c -m -W -X", code: "-c", silent: "-V --version"}
	case "node", "nodejs", "tsx", "ts-node", "bun", "deno", "zx":
		return program{run: runInterpreter, valued: "-e -p --eval --print -r --require --import --loader --config", code: "-e -p --eval --print", silent: "-c --check -v --version", verbs: "run"}
	case "perl", "ruby":
		return program{run: runPerl, valued: "-e -E -I -M -r -F", code: "-e -E", silent: "-c -v", inPlace: "-i"}
	case "php", "lua", "Rscript", "osascript", "swift", "julia", "fish", "expect":
		return program{run: runInterpreter, valued: "-e -r -d", code: "-e -r", silent: "-l"}
	case "pwsh", "powershell":
		return program{run: runPowerShell, keepsGlobs: true}
	case "cmd":
		return program{run: runCmd, keepsGlobs: true}
	case "go":
		return program{run: runGo, keepsGlobs: true}

	// Wrappers.
	case "env", "cross-env":
		return wrapper(program{valued: "-u -C --unset --chdir", dir: "-C --chdir"})
	case "sudo", "doas":
		return wrapper(program{valued: "-u -g -p -D --user --group", dir: "-D"})
	case "nohup", "exec", "builtin", "setsid", "caffeinate", "unbuffer", "chronic", "winpty", "busybox", "noglob", "xvfb-run",
		"corepack", "torsocks":
		return wrapper(program{})
	case "command":
		return wrapper(program{silent: "-v -V"})
	case "time", "nice", "ionice", "stdbuf", "watch", "dotenv", "proxychains", "proxychains4":
		return wrapper(program{valued: "-n -c -f -o -e -i"})
	case "timeout", "gtimeout", "flock":
		return wrapper(program{valued: "-s -k -w --signal --kill-after", skip: 1})
	case "npx", "bunx", "pnpx":
		return wrapper(program{valued: "-p --package"})
	case "uvx":
		return wrapper(program{valued: uvValued, dir: "--directory"})
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi":
		return wrapper(program{valued: uvValued + " -C", dir: "--directory -C", verbs: "run"})
	case "conda", "mamba", "micromamba":
		return wrapper(program{valued: "-n -p --name --prefix --cwd", dir: "--cwd", verbs: "run"})
	case "devbox", "tokf":
		return wrapper(program{valued: "-c -e --config --env", verbs: "run"})
	case "direnv":
		return wrapper(program{verbs: "exec", skip: 1})
	case "mise", "op", "doppler", "infisical", "dotenvx", "aws-vault":
		return program{run: runAfterMark, verbs: "run exec x", code: "--", valued: "-C --cd", dir: "-C --cd", keepsGlobs: true}
	case "nix":
		return program{run: runAfterMark, verbs: "develop shell", code: "-c --command", keepsGlobs: true}
	case "rtk":
		return program{run: runRTK, keepsGlobs: true}
	case "npm", "pnpm", "yarn", "bundle", "asdf", "pyenv", "rbenv":
		return wrapper(program{valued: "-C --dir --prefix --package --filter", dir: "-C --dir", verbs: "exec dlx"})
	case "parallel":
		return program{run: runParallel, valued: "-j -P -n --jobs"}
	case "xargs":
		return program{run: runXargs, valued: "-I -J -n -P -L -d -s -E -a --max-args --max-procs --delimiter"}
	}
	return program{}
}

func wrapper(p program) program {
	p.run, p.keepsGlobs = runWrapper, true
	return p
}

// files returns the operands that name files.
func (p program) files(o options) []string {
	if o.has(p.code) {
		return o.operands
	}
	return o.after(p.skip)
}
