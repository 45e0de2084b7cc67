// Package parser judges coding agents' transcripts inside another program, as
// `skilltail scan FILE...` does.
package parser

import (
	"context"
	"errors"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// Options say where the skills and policies are. The zero value means this
// machine and this user.
type Options struct {
	// Root is a folder to read as if it were /. Home is the home folder inside it.
	Root, Home string
	// PolicyFile is the organisation's policy.
	PolicyFile string
	// Agents are your own, whose transcripts are then detected too.
	Agents []agents.Own
	// Warn receives each piece of bad input that is passed over, perhaps from
	// several goroutines at once. The error names the file, line and cause.
	Warn func(error)
}

// Session is the events of one session. Its paths are absolute.
type Session struct {
	schema.Context
	schema.Rows
}

// ParseFiles returns the sessions in the given transcripts, oldest first. The
// agent is detected from each file's content. History that the files have copied
// from each other counts once, so pass a fork and its original in one call.
func ParseFiles(ctx context.Context, options Options, files ...string) ([]Session, error) {
	if len(files) == 0 {
		return nil, errors.New("parser: no files given")
	}
	host, err := agent.NewHost(options.Root, options.Home)
	if err != nil {
		return nil, err
	}
	all, err := agents.With(host, options.Agents)
	if err != nil {
		return nil, err
	}
	machine, err := transcript.NewMachine(host, all, options.PolicyFile, func(f fault.Fault) {
		if options.Warn != nil {
			options.Warn(f)
		}
	})
	if err != nil {
		return nil, err
	}
	result, err := scan.Run(ctx, machine, scan.Options{Files: files})
	if err != nil {
		return nil, err
	}
	sessions := make([]Session, len(result.Sessions))
	for i, report := range result.Sessions {
		sessions[i] = Session{report.Context, report.Rows}
	}
	return sessions, nil
}
