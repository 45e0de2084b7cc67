package join_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"golang.org/x/text/encoding/unicode"

	"github.com/skilltail/skilltail/cmd/internal/join"
	"github.com/skilltail/skilltail/internal/bus/invite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encodedToken() string {
	user := jwt.NewUserClaims(must(must(nkeys.CreateUser()).PublicKey()))
	return must(invite.Token{ID: "abc", URLs: "tls://127.0.0.1:1", JWT: must(user.Encode(must(nkeys.CreateAccount())))}.Encode())
}

func TestATokenIsReadAsItIsPasted(t *testing.T) {
	token := encodedToken()
	wrapped := func(between string) (text string) {
		for piece := range slices.Chunk([]byte(token), 72) {
			text += string(piece) + between
		}
		return text
	}
	for _, pasted := range []string{
		token, " '" + token + "'\n", "“" + token + "”.", "```\n" + token + "\n```", "<" + token + ">", "$ skilltail join " + token,
		wrapped("\r\n"), "> " + wrapped("\n> "), wrapped(" \\\n"), wrapped("\u200b"), wrapped("\u00a0"),
	} {
		file := filepath.Join(t.TempDir(), "token.txt")
		asPowerShellSaves := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pasted))
		if err := os.WriteFile(file, []byte(asPowerShellSaves), 0o600); err != nil {
			t.Fatal(err)
		}
		read := func(from string, arguments []string, file, stdin string) {
			got, err := join.ReadToken(t.Context(), arguments, file, strings.NewReader(stdin))
			if err != nil || got.ID != "abc" {
				t.Errorf("%q from %s: %v", pasted, from, err)
			}
		}
		t.Setenv("SKILLTAIL_JOIN_TOKEN", pasted)
		read("the variable", nil, "", "not this")
		t.Setenv("SKILLTAIL_JOIN_TOKEN", "not this")
		read("arguments", strings.Fields(pasted), "", "")
		read("a file", nil, file, "")
		read("-", []string{"-"}, "", pasted)
		t.Setenv("SKILLTAIL_JOIN_TOKEN", "")
		read("stdin", nil, "", pasted)
	}
}

func TestNoErrorQuotesAToken(t *testing.T) {
	t.Setenv("SKILLTAIL_JOIN_TOKEN", "")
	token := encodedToken()
	_, cut := join.ReadToken(t.Context(), []string{token[:len(token)-9]}, "", nil)
	_, asFile := join.ReadToken(t.Context(), nil, token, nil)
	_, none := join.ReadToken(t.Context(), nil, "", strings.NewReader("\n"))
	if !errors.Is(cut, invite.ErrCut) || none == nil || !strings.Contains(none.Error(), "SKILLTAIL_JOIN_TOKEN") {
		t.Errorf("a cut token: %v; no token: %v", cut, none)
	}
	for _, err := range []error{cut, asFile} {
		if err == nil || strings.Contains(err.Error(), token[20:40]) {
			t.Errorf("got %v", err)
		}
	}
}
