package openclaw

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
)

// OpenClaw takes a run of exactly keyLength letters, digits and slashes for a
// secret key, and stores only its first keptStart and its last four. A path such
// as ~/.openclaw/workspace/skills/glossary/SKILL.md becomes ~/.opencl…KILL.md.
const (
	keyLength = 40
	keptStart = 6
	maskedEnd = "…KILL.md"
)

const maskedCause = "OpenClaw masked the path of a SKILL.md as if it were a secret"

var (
	maskedPath   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9/+=]{6}…KILL\.md`) })
	wholeKey     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9/+=]{40}$`) })
	declaredName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^name:[ \t]*["']?([^\s"']+)`) })
)

// heldCall is a masked call, which only its result can explain.
type heldCall struct {
	call   pifamily.ToolCall
	record agent.Record
}

// isMasked looks only at the arguments that say which files a call touches.
func isMasked(call pifamily.ToolCall) bool {
	return slices.ContainsFunc([]string{"path", "command", "input"}, func(name string) bool {
		return bytes.Contains(call.Arguments.Get(name).Raw(), []byte(maskedEnd))
	})
}

// hold keeps a masked call back, and reports whether it did. A file's parser
// can't, since it may save no command.
func (s *session) hold(call pifamily.ToolCall, record agent.Record) bool {
	if s.held == nil || !isMasked(call) {
		return false
	}
	call.Arguments = jsonl.Parse(bytes.Clone(call.Arguments.Raw()))
	s.held[call.ID] = heldCall{call, record}
	return true
}

// release gives the held call that a result ends, if any, at the call's own time.
func (s *session) release(result agent.Result, ended agent.Status, now agent.Record, sink agent.Sink) {
	if held, found := s.held[result.ID]; found {
		delete(s.held, result.ID)
		sink.Begin(held.record)
		s.endedCall(held.call, result, ended, sink)
		sink.Begin(now)
	}
}

// endedCall gives a call whose result is at hand, with the status that refine found.
// A Misfit that failed is not reported, but here a skill's failure would be lost with it.
func (s *session) endedCall(call pifamily.ToolCall, result agent.Result, ended agent.Status, sink agent.Sink) {
	call = s.unmask(call, result)
	s.call(call, sink)
	if isMasked(call) && (ended == agent.Failed || ended == agent.Denied) {
		sink.Unattributed(maskedCause)
	}
}

// unmask restores each masked path that only one skill fits. The name comes from
// the text that was read or written. A repeated read has no text, but is of an
// offered skill.
func (s *session) unmask(call pifamily.ToolCall, result agent.Result) pifamily.ToolCall {
	if !isMasked(call) || result.Status != agent.Done {
		return call
	}
	output := result.Output.String()
	var named, unlisted []string
	for _, match := range declaredName().FindAllStringSubmatch(call.Arguments.Get("content").Str()+"\n"+output, -1) {
		named = append(named, match[1])
		unlisted = append(unlisted, paths.Join(s.Cwd, "skills", match[1]))
	}
	repeated := strings.HasPrefix(output, "Skill instructions were already served")
	var listed []string
	for _, skill := range s.offered.Skills {
		if repeated || slices.Contains(named, skill.Name) {
			listed = append(listed, paths.ResolveHome(s.Cwd, paths.HomeOf(s.Cwd), skill.Dir))
		}
	}

	call.Arguments = jsonl.Parse(maskedPath().ReplaceAllFunc(call.Arguments.Raw(), func(masked []byte) []byte {
		fits := fitting(masked, listed)
		if len(fits) == 0 {
			fits = fitting(masked, unlisted)
		}
		if len(fits) != 1 {
			return masked
		}
		return []byte(fits[0])
	}))
	return call
}

// fitting returns the distinct texts that a mask would stand for in the skills' folders.
func fitting(masked []byte, dirs []string) (fits []string) {
	for _, dir := range dirs {
		key := wholeKey().FindString(dir + "/SKILL")
		if len(key) == keyLength && key[:keptStart] == string(masked[:keptStart]) && !slices.Contains(fits, key+".md") {
			fits = append(fits, key+".md")
		}
	}
	return fits
}
