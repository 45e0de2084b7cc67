package jsonl

import "time"

// Time returns an RFC 3339 string, or a number of Unix milliseconds, in UTC.
func (v Value) Time() time.Time {
	if !v.IsString() {
		const year10000 = 253402300800000 // RFC 3339 can't write it, so state that held it couldn't be saved
		if millis := v.Int(); millis > 0 && millis < year10000 {
			return time.UnixMilli(millis).UTC()
		}
		return time.Time{}
	}
	text := v.quoted()
	if t, ok := v.d.lastHour.timeOf(text); ok {
		return t
	}
	var t time.Time
	if t.UnmarshalText(text) == nil {
		v.d.lastHour.remember(text, t)
	} else if t.UnmarshalText([]byte(v.Head(256))) != nil {
		return time.Time{}
	}
	return t.UTC()
}

// usualTime is the form in which agents write times.
const usualTime = "2006-01-02T15:04:05.000Z"

// knownHour spares parsing the date and the hour that most records share with the one before.
type knownHour struct {
	text  [len("2006-01-02T15:")]byte
	unix  int64
	isSet bool
}

func (h *knownHour) remember(text []byte, t time.Time) {
	if len(text) == len(usualTime) && text[len(text)-1] == 'Z' && text[len(h.text)-1] == ':' {
		copy(h.text[:], text)
		h.unix = t.Truncate(time.Hour).Unix()
		h.isSet = true
	}
}

// timeOf returns false for another hour, and for any form but the usual one.
func (h *knownHour) timeOf(text []byte) (time.Time, bool) {
	if len(text) != len(usualTime) || !h.isSet || string(text[:len(h.text)]) != string(h.text[:]) {
		return time.Time{}, false
	}
	rest := text[len(h.text):] // 04:05.000Z
	digit := func(i int) int64 { return int64(rest[i] - '0') }
	isUsual := rest[2] == ':' && rest[5] == '.' && rest[9] == 'Z' &&
		max(digit(0), digit(3)) <= 5 && max(digit(1), digit(4), digit(6), digit(7), digit(8)) <= 9
	seconds := 600*digit(0) + 60*digit(1) + 10*digit(3) + digit(4)
	millis := 100*digit(6) + 10*digit(7) + digit(8)
	return time.Unix(h.unix+seconds, millis*int64(time.Millisecond)).UTC(), isUsual
}
