package jsonl

const maxCompactDepth = 32

// indexCompact is the fast path for a line as agents write it: one object, with
// no space between tokens and no escape in a key. Quotes is what a sweep found. It
// builds the index that decode would. For any other line it returns false, and decode must be called.
func (d *Decoder) indexCompact(line []byte, quotes []int32) bool {
	if quotes == nil || len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' {
		return false
	}
	d.data, d.escapedKeys = line, false
	clear(d.topKeys[:])

	// The index is never grown here, since a call would slow the loop. While a
	// container is open, its span's next is the container around it.
	spans, n, open, depth := d.spans[:min(cap(d.spans), maxValues)], 0, -1, 0
	closer, last := byte(0), len(line)-1
	for at, q := 0, 0; ; {
		if n+2 > len(spans) {
			return false
		}
		if closer == '}' {
			if int(quotes[q]) != at {
				return false
			}
			end := int(quotes[q+1])
			if end+1 >= last || line[end+1] != ':' || line[end-1] == '\\' {
				return false
			}
			if depth == 1 {
				if slot := &d.topKeys[slotOf(end-at-1, line[at+1], line[end-1])]; *slot == 0 {
					*slot = int32(n)
				}
			}
			spans[n] = span{int32(at), int32(end + 1), int32(n + 1)}
			n, at, q = n+1, end+2, q+2
		}
		start := at
		switch c := line[at]; c {
		case '"':
			for q++; int(quotes[q]) < last && line[quotes[q]-1] == '\\' && escaped(line, int(quotes[q])); {
				q++
			}
			at, q = int(quotes[q])+1, q+1
		case '{', '[':
			if at += 2; line[start+1] == c+2 { // } follows { by two, and so does ] [
				break
			}
			if depth++; depth > maxCompactDepth {
				return false
			}
			spans[n] = span{start: int32(start), next: int32(open)}
			n, open, closer, at = n+1, n, c+2, start+1
			continue
		default:
			if at = scalarEnd(line, at); at == start {
				return false
			}
		}
		if at > last || open < 0 {
			return false
		}
		spans[n] = span{int32(start), int32(at), int32(n + 1)}
		for n++; line[at] != ','; at++ {
			if line[at] != closer {
				return false
			}
			container := &spans[open]
			open, container.end, container.next = int(container.next), int32(at+1), int32(n)
			if depth--; depth == 0 || at == last {
				d.spans = spans[:n]
				return depth == 0 && at == last
			}
			closer = line[spans[open].start] + 2
		}
		at++
	}
}
