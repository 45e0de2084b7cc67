package intent

import (
	"encoding/binary"

	"github.com/skilltail/skilltail/internal/base/pack"
	"github.com/skilltail/skilltail/internal/judge/words"
)

const (
	usageBytes = 13
	pairBytes  = 4
)

// Code writes a profile, or reads one into an empty Profile. It must list every field.
func (p *Profile) Code(c *pack.Coder) {
	pack.Records(c, &p.terms, usageBytes, writeUsages, readUsages)
	pack.Slice(c, &p.name, pack.Uint64)
	pack.String(c, &p.spelling)
	pack.Records(c, &p.pairs, pairBytes, writePairs, readPairs)
	pack.Slice(c, &p.triggers, codePhrase)
	pack.Slice(c, &p.examples, codePhrase)
	pack.Slice(c, &p.notExamples, codePhrase)
	pack.Float(c, &p.descriptionLength)
	pack.Float(c, &p.bodyLength)
}

func codePhrase(c *pack.Coder, p *phrase) {
	pack.Slice(c, p, func(c *pack.Coder, word *words.Word) {
		pack.Uint64(c, &word.Term)
		pack.String(c, &word.Text)
		pack.Bool(c, &word.Fragment)
	})
}

func writeUsages(data []byte, terms []usage) {
	for i, u := range terms {
		record := data[i*usageBytes:][:usageBytes]
		binary.LittleEndian.PutUint64(record, uint64(u.term))
		binary.LittleEndian.PutUint16(record[8:], u.description)
		binary.LittleEndian.PutUint16(record[10:], u.body)
		record[12] = byte(u.places)
	}
}

func readUsages(data []byte, terms []usage) {
	for i := range terms {
		record := data[i*usageBytes:][:usageBytes]
		terms[i] = usage{
			term:        words.Term(binary.LittleEndian.Uint64(record)),
			description: binary.LittleEndian.Uint16(record[8:]),
			body:        binary.LittleEndian.Uint16(record[10:]),
			places:      place(record[12]),
		}
	}
}

func writePairs(data []byte, pairs []uint32) {
	for i, pair := range pairs {
		binary.LittleEndian.PutUint32(data[i*pairBytes:], pair)
	}
}

func readPairs(data []byte, pairs []uint32) {
	for i := range pairs {
		pairs[i] = binary.LittleEndian.Uint32(data[i*pairBytes:])
	}
}
