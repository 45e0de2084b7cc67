package shell

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const commitMessage = "\"$(cat <<'EOF'\nFix `cat a.md`; $(cat a.md)\nEOF\n)\""

func TestEverydayCommandsNeedNoAnalysis(t *testing.T) {
	for _, command := range []string{
		"go test ./... 2>&1 | tail -20",
		"cd ~/app && git add -A && git commit -m " + commitMessage + "\n",
		`gh pr view "$PR" --jq '.title' | grep -i "a\|b"; echo $?`,
		"git -C /app diff main..HEAD --stat || npm test >/dev/null",
	} {
		if !TouchesNoFile(command) {
			t.Errorf("TouchesNoFile(%q) = false", command)
		}
	}
}

func checkIdleAgrees(t *testing.T, command string) (idle bool) {
	t.Helper()
	if !TouchesNoFile(command) {
		return false
	}
	env, _ := testEnv()
	if analysis, _ := Analyze(POSIX, command, env); len(analysis.Accesses) > 0 {
		t.Fatalf("TouchesNoFile(%q) = true, but it has the accesses %+v", command, analysis.Accesses)
	}
	return true
}

func TestTouchesNoFileAgreesWithAnalyze(t *testing.T) {
	programs := strings.Split("cd,echo,ls,pwd,true,mkdir,sleep,wc,find,find .,head,tail,cat,sort,uniq,cut,tr,grep,grep x,"+
		"git,git -C,git -C x,git log,git diff,git show,git checkout,git add,git commit,git stash,git rev-parse,go,go run,"+
		"npm,npm run,yarn test,mise,mise run,mise run test,mise run git,fmt,test,git reset,gh,make,export,let,eval,source,time,if,then,coproc,xargs,sh,rm,A=b,'cat',\"if\"", ",")
	words := strings.Fields(`a.md ./a.go a/b/c HEAD:a.md main cat rm run exec - -- -n -1 -r -p -u -o -e -f -l -C --stat
		--output=a -delete -exec -execdir -ok {} ';' + * *.md ~ a~1 ~/a.md {a,b} {-p,a.md} $HOME $A $? "$HOME" '' "" "-p" '-'r "a b" "\-p" "\"" "\\"
		2>&1 2>/dev/null >/dev/null >a.md <a.md $(cat<a.md) "$(cat<a.md)" ${A:-$(<a.md)} A=cat`)
	words = append(words, commitMessage)
	separators := []string{" && ", " || ", " | ", "; ", "\n", "|", ";"}
	damage := append(strings.Split("\" ' ` \\ $ ( ) & | ; < > # ! { } [ ] = 2 \n \r \t \x00 \x01 \xff é", " "), " ", "\nEOF\n", "\nEOF)", "\\\n")

	draw := commandDrawer{rand.New(rand.NewPCG(3, 4)), words, separators}
	idle := 0
	for range 50_000 {
		command := draw.line(2, func() string { return draw.pick(programs) })
		for range draw.IntN(3) {
			at := draw.IntN(len(command) + 1)
			command = command[:at] + draw.pick(damage) + command[at:]
		}
		if checkIdleAgrees(t, command) {
			idle++
		}
	}
	if idle < 3000 {
		t.Errorf("only %d commands were idle, which tests too little", idle)
	}
}

func FuzzTouchesNoFile(f *testing.F) {
	for _, c := range analyzeCases {
		f.Add(c[0])
	}
	f.Add("git commit -m " + commitMessage + " | tail -1")
	f.Fuzz(func(t *testing.T, command string) { checkIdleAgrees(t, command) })
}
