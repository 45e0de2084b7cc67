package invite

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/centre/authority"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleToken(urls string, authority []byte) Token {
	user := must(nkeys.CreateUser())
	return Token{
		ID: "abc", URLs: urls, Authority: authority, Team: "données", Expires: time.Date(2099, 1, 2, 3, 4, 5, 0, time.UTC),
		JWT: must(jwt.NewUserClaims(must(user.PublicKey())).Encode(must(nkeys.CreateAccount()))), Seed: string(must(user.Seed())),
	}
}

func TestATokenSurvivesMailAndEveryCutIsTold(t *testing.T) {
	token := sampleToken("tls://a:1,tls://b:2", nil)
	text := must(token.Encode())
	for _, typed := range []string{text, " " + text + "\r\n", `"` + text + `"`, "\ufeff" + text, text[:70] + "\r\n  " + text[70:]} {
		if got, err := Parse(typed); err != nil || !reflect.DeepEqual(got, token) {
			t.Errorf("got %v, %v", got, err)
		}
	}
	for i := len(prefix); i < len(text); i++ {
		for _, damaged := range []string{text[:i], text[:i] + text[i+1:]} {
			if _, err := Parse(damaged); !errors.Is(err, ErrCut) {
				t.Fatalf("cut at %d of %d: %v", i, len(text), err)
			}
		}
	}
	for _, other := range []string{"", "TOKEN", text[5:], "skilltail2_" + text[len(prefix):]} {
		if _, err := Parse(other); !errors.Is(err, ErrNotAToken) || strings.Contains(err.Error(), text[20:40]) {
			t.Errorf("got %v", err)
		}
	}
	if shown := fmt.Sprintf("%v %+v", token, token); strings.Contains(shown, token.Seed) {
		t.Error("printing a token shows its secret")
	}
}

func TestOnlyTheAskerCanProveARequestAndOpenItsAnswer(t *testing.T) {
	key := must(nkeys.CreateUser())
	data, opener, err := newRequest("abc", "laptop", key)
	var request Request
	if err := errors.Join(err, json.Unmarshal(data, &request)); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(data, must(key.Seed())) {
		t.Error("the request holds the private key")
	}
	other := must(nkeys.CreateCurveKeys())
	otherID, otherSeal := request, request
	otherID.ID, otherSeal.SealTo = "another", must(other.PublicKey())
	if !request.Proven("abc") || request.Proven("xyz") || otherID.Proven("abc") || otherSeal.Proven("abc") {
		t.Error("the proof does not bind the token, the id and the seal")
	}
	box := must(request.Seal(Answer{Team: "payments"}))
	if answer, ours := open(box, opener); !ours || answer.Team != "payments" {
		t.Errorf("got %+v", answer)
	}
	if _, ours := open(box, other); ours {
		t.Error("another key opens the answer")
	}
}

func newAuthority(t *testing.T) (_ *authority.Authority, certificate []byte) {
	dir := t.TempDir()
	if err := authority.Create(dir, time.Now()); err != nil {
		t.Fatal(err)
	}
	return must(authority.Open(dir, time.Now())), must(os.ReadFile(filepath.Join(dir, authority.CertificateFile)))
}

// greeter greets one client as NATS does, and reports all that it then sends.
func greeter(t *testing.T, config *tls.Config) (url string, heard <-chan []byte) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	sent := make(chan []byte, 1)
	go func() {
		defer close(sent)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprintf(conn, "INFO {\"nonce\":\"n\",\"auth_required\":true,\"tls_required\":%t}\r\n", config != nil)
		var from io.Reader = conn
		if config != nil {
			from = tls.Server(conn, config)
		}
		data, _ := io.ReadAll(from)
		sent <- data
	}()
	return "tls://" + listener.Addr().String(), sent
}

func TestNothingIsSentToAServerThatIsNotTheCentre(t *testing.T) {
	ours, certificate := newAuthority(t)
	stranger, _ := newAuthority(t)
	trusted := AuthorityOf(certificate)
	for name, c := range map[string]struct {
		config *tls.Config
		want   error
	}{
		"another authority": {must(stranger.ServerTLS([]string{"127.0.0.1"}, time.Now)), ErrWrongAuthority},
		"no TLS":            {nil, ErrWrongAuthority},
		"another host":      {must(ours.ServerTLS([]string{"centre.invalid"}, time.Now)), ErrCertificate},
	} {
		url, heard := greeter(t, c.config)
		_, err := sampleToken(url, trusted).Join(t.Context(), Machine{ID: "a", Seed: must(NewSeed()), Patience: time.Hour})
		if !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
		if data := <-heard; len(data) > 0 {
			t.Errorf("%s: the server heard %d bytes", name, len(data))
		}
	}

	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	_ = closed.Close()
	_, err := sampleToken("tls://"+closed.Addr().String(), trusted).Join(t.Context(), Machine{ID: "a", Seed: must(NewSeed())})
	if !errors.Is(err, ErrUnreachable) {
		t.Errorf("with nothing listening: %v", err)
	}
}

func TestATokenTakesOnlyCertificatesFromAFile(t *testing.T) {
	_, certificate := newAuthority(t)
	withKey := append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("secret")}), certificate...)
	if got := (Token{Authority: AuthorityOf(withKey)}).AuthorityPEM(); !bytes.Equal(got, certificate) {
		t.Errorf("got %s", got)
	}
}
