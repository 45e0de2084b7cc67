// Package invite is a token, and the exchange in which its holder gets a
// collector's credential from the centre's desk.
package invite

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/jwt/v2"

	"github.com/skilltail/skilltail/internal/bus"
)

const (
	prefix = "skilltail1_"
	// maxTokenBytes bounds a token's content once it is unpacked.
	maxTokenBytes = 32 << 10
)

var anyVersion = regexp.MustCompile(`^skilltail\d+_`)

// Token is what "skilltail invite" prints. Team, Ephemeral and Expires are for
// showing: the desk goes by its own record.
type Token struct {
	// ID names the token in lists and logs. It is no secret.
	ID string `json:"id"`
	// URLs are the centre's addresses, with commas between.
	URLs string `json:"urls"`
	// Authority holds the certificates that may sign the centre's, in DER. A
	// fingerprint alone would not do, since servers rarely send their root. If it
	// is empty, the system's certificates are trusted.
	Authority []byte    `json:"authority,omitempty"`
	Team      string    `json:"team,omitempty"`
	Ephemeral bool      `json:"ephemeral,omitempty"`
	Expires   time.Time `json:"expires"`
	// JWT and Seed are a NATS user that can only ask to join.
	JWT  string `json:"jwt"`
	Seed string `json:"seed"`
}

// String names the token without its secret.
func (t Token) String() string { return "token " + t.ID }

// Encode returns the token as one word, which is a secret.
func (t Token) Encode() (string, error) {
	data, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	if len(data) > maxTokenBytes {
		return "", errors.New("the token would be too long; give --nats-ca a file with only the authority of the NATS servers")
	}
	// The checksum that ends a zlib stream tells a cut or altered token.
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, err = packer.Write(data)
	if err := errors.Join(err, packer.Close()); err != nil {
		return "", err
	}
	return prefix + base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}

// Parse reads a token, even one that a mail program has wrapped. Its errors
// never quote the text.
func Parse(text string) (Token, error) {
	text = strings.Trim(strings.Join(strings.Fields(text), ""), "\"'`\ufeff")
	body, ours := strings.CutPrefix(text, prefix)
	if !ours && anyVersion.MatchString(text) {
		return Token{}, fmt.Errorf("%w that this release can read; upgrade skilltail", ErrNotAToken)
	} else if !ours {
		return Token{}, fmt.Errorf(`%w: one starts with %s, and comes from "skilltail invite"`, ErrNotAToken, prefix)
	}
	t, err := unpack(body)
	if err != nil {
		return Token{}, fmt.Errorf("%w; copy the whole of it again", ErrCut)
	}
	return t, nil
}

func unpack(body string) (t Token, err error) {
	packed, err := base64.RawURLEncoding.Strict().DecodeString(body)
	if err != nil {
		return t, err
	}
	unpacker, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return t, err
	}
	data, err := io.ReadAll(io.LimitReader(unpacker, maxTokenBytes+1))
	if err != nil {
		return t, err
	}
	if err := json.Unmarshal(data, &t); err != nil {
		return t, err
	}
	_, userErr := jwt.DecodeUserClaims(t.JWT)
	_, authorityErr := x509.ParseCertificates(t.Authority)
	return t, errors.Join(userErr, authorityErr, bus.CheckURL(t.URLs))
}

// Fingerprint returns the SHA-256 of the authority's certificates, or "" if the
// system's are trusted.
func (t Token) Fingerprint() string {
	if len(t.Authority) == 0 {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(t.Authority))
}

// AuthorityPEM returns the content of a file for --nats-ca, or nil if the
// system's certificates are trusted.
func (t Token) AuthorityPEM() []byte {
	certificates, _ := x509.ParseCertificates(t.Authority) // Parse has checked them
	var text []byte
	for _, certificate := range certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return text
}

// AuthorityOf returns the certificates in a PEM file as a Token holds them. It
// leaves out anything else, such as a private key.
func AuthorityOf(text []byte) []byte {
	var authority []byte
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			authority = append(authority, block.Bytes...)
		}
	}
	return authority
}
