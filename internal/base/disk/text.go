package disk

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// PlainText returns a file that a person saved as UTF-8 with LF line ends,
// whether it has a byte order mark, CRLF, lone CRs or UTF-16. Bytes that are
// not UTF-8 are left for the caller to judge.
func PlainText(data []byte) []byte {
	if order, ok := utf16Order(data); ok {
		if decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data
}

// utf16Order recognises UTF-16 by its mark, or by two ASCII characters.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case string(data) == "\xFF\xFE": // an empty file, as Windows PowerShell saves it
		return unicode.LittleEndian, true
	case len(data) < 4:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}
