package shell

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// dropPositions zeroes them throughout a tree, and makes its empty lists nil.
func dropPositions(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[syntax.Pos](), kind == reflect.Slice && v.Len() == 0:
		v.SetZero()
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		dropPositions(v.Elem())
	case kind == reflect.Slice:
		for i := range v.Len() {
			dropPositions(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			dropPositions(v.Field(i))
		}
	}
}

func checkPlainAgrees(t *testing.T, command string) (isPlain bool) {
	t.Helper()
	got := parsePlain(command, new(arena))
	if got == nil {
		return false
	}
	want, err := parseAs(syntax.LangBash, command)
	dropPositions(reflect.ValueOf(&want))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("the parser reads %q otherwise (%v)", command, err)
	}
	syntax.Walk(got[0], func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok {
			checkWordAgrees(t, word)
		}
		return true
	})
	return true
}

func checkWordAgrees(t *testing.T, word *syntax.Word) {
	t.Helper()
	text, isPlain := plainText(word)
	w, f := walker{trace: new(trace)}, fieldList{split: true}
	w.parts(&f, word.Parts, false)
	f.end()
	if isPlain && (!slices.Equal(f.fields, []string{text}) || w.work != len(text)) {
		t.Fatalf("%q expands to %q", text, f.fields)
	}
}

func TestPlainCommandsAreParsedAsByTheParser(t *testing.T) {
	programs := strings.Fields(`cat sed grep git cd x.sh _a a/b a+b a* cat cat cat A=b a+=b ./x 2 if then elif else fi for in do done while until
		case esac select function coproc time let declare local export readonly typeset nameref test`)
	words := strings.Fields(`a.md -n 1,200p --a=b * *.go ? ~ ~/a a~ @a +x % ^ a:b 2 22 '' "" 'a' "a" '$a' '\' "a\|b" "\"" "\\" "'" '"' --a="*.go" a'b' 'a'b
		2>&1 2>/dev/null if done = a=b {} [a] $A "$A" >a`)
	separators := []string{" && ", " || ", " | ", "; ", "|", ";", "&&", "||", " ;\t"}
	damage := append(strings.Split("\" ' ` \\ $ ( ) & | ; < > # ! { } [ ] = 2 \n \r \t \x00 \x01 \x7f \xff é", " "), " ")

	draw := commandDrawer{rand.New(rand.NewPCG(5, 6)), words, separators}
	plain := 0
	for range 60_000 {
		command := draw.line(4, func() string { return draw.pick(programs[:1+draw.IntN(len(programs))]) })
		if at := draw.IntN(2 * len(command)); at <= len(command) {
			command = command[:at] + draw.pick(damage) + command[at:]
		}
		if checkPlainAgrees(t, command) {
			plain++
		}
	}
	if plain < 5000 {
		t.Errorf("only %d commands were plain, which tests too little", plain)
	}
}

func FuzzParsePlain(f *testing.F) {
	for _, c := range analyzeCases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, command string) { checkPlainAgrees(t, command) })
}
