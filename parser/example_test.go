package parser_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltail/skilltail/parser"
)

// This lists the skills that ran in one transcript. Root keeps this machine's
// own skills and settings out of the answer.
func ExampleParseFiles() {
	options := parser.Options{Root: "testdata", Home: "/home/dev", Warn: func(err error) { fmt.Println(err) }}
	sessions, err := parser.ParseFiles(context.Background(), options, "testdata/home/dev/session.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	for _, session := range sessions {
		for _, use := range session.Uses {
			fmt.Println(session.Agent, "used the", use.Scope, "skill in", use.Dir)
		}
	}
	// Output: claude-code used the personal skill in /home/dev/.claude/skills/deploy
}
