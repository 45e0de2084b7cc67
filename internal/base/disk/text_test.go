package disk

import "testing"

func TestPlainText(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffa\r\nb\rc\n":            "a\nb\nc\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n",
		"\xfe\xff\x00a":                "a",
		"a\x00b\x00":                   "ab",
		"\x00a\x00b":                   "ab",
		"\xff\xfe":                     "",
		"caf\xe9":                      "caf\xe9",
	} {
		if got := string(PlainText([]byte(saved))); got != want {
			t.Errorf("%q gave %q, want %q", saved, got, want)
		}
	}
}
