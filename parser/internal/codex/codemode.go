package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// script is a call in code mode, where the model writes JavaScript that calls
// the tools, and sees only what that prints.
type script struct {
	ID string `json:"id"`
	// Cell is set once the script has outlived its call. Wait is then the id of
	// the latest call that waits for it.
	Cell string `json:"cell,omitempty"`
	Wait string `json:"wait,omitempty"`
	// Evented is set where events tell which commands ran. The source then only
	// tells which were denied.
	Evented bool `json:"evented,omitempty"`
	// Planned holds the commands in the source that no event has reported.
	Planned []plannedCommand `json:"planned,omitempty"`
	// Partial is set where it may run commands besides the planned ones.
	Partial bool `json:"partial,omitempty"`
}

type plannedCommand struct {
	ID   string `json:"id"`
	Hash uint32 `json:"hash"`
}

// unshown is a command that has ended, but whose output no script has printed.
type unshown struct {
	ID      string       `json:"id"`
	Status  agent.Status `json:"status"`
	Samples []sample     `json:"samples"`
}

func mentionsSkills(text []byte) bool {
	return bytes.Contains(text, []byte("skill")) || bytes.Contains(text, []byte("SKILL"))
}

func (p *parser) scriptStarted(id string, source jsonl.Value, sink agent.Sink) {
	if !source.IsString() {
		sink.Misfit(agent.Misfit{ID: id, Cause: "an exec call has no input"})
		p.awaitMisfit(id)
		return
	}
	started := script{ID: id, Evented: p.paginated}
	if concernsSkills := mentionsSkills(source.Raw()); concernsSkills || !started.Evented {
		commands, complete := commandsIn(source.Str())
		started.Partial = !complete
		for i, command := range commands {
			if command.conditional && !started.Evented {
				started.Partial = true
				complete = complete && !mentionsSkills([]byte(command.line+command.dir))
				continue
			}
			op, named := shellNamed(command.shell)
			if !named {
				op = cmp.Or(p.Shell, agent.Bash)
			}
			planned := plannedCommand{ID: id + "#" + strconv.Itoa(i), Hash: hashOf([]byte(command.line))}
			giveCommand(agent.Call{ID: planned.ID, Op: op, Command: command.line, Dir: command.dir}, sink)
			started.Planned = append(started.Planned, planned)
		}
		if !complete && concernsSkills && !started.Evented {
			sink.Unattributed("a script mentions skills, and its commands can't be known without running it")
		}
	}
	if p.Scripts = slices.DeleteFunc(p.Scripts, func(s script) bool { return s.ID == id }); len(p.Scripts) == maxOpen {
		p.endScripts(sink)
	}
	p.Scripts = append(p.Scripts, started)
}

// nestedCommandEnded holds a result back until a script shows the output.
func (p *parser) nestedCommandEnded(command string, result agent.Result, output jsonl.Value, sink agent.Sink) {
	hash := hashOf([]byte(command))
	for i := range p.Scripts {
		s := &p.Scripts[i]
		s.Evented = true
		if j := slices.IndexFunc(s.Planned, func(c plannedCommand) bool { return c.Hash == hash }); j >= 0 {
			withdraw(s.Planned[j:j+1], sink)
			s.Planned = slices.Delete(s.Planned, j, j+1)
			break
		}
	}
	samples := samplesOf(output.Raw())
	if len(samples) == 0 || result.Status == agent.Denied || len(p.Unshown) == maxOpen {
		sink.Result(result)
		return
	}
	p.Unshown = append(p.Unshown, unshown{result.ID, result.Status, samples})
}

func withdraw(commands []plannedCommand, sink agent.Sink) {
	for _, command := range commands {
		sink.Result(agent.Result{ID: command.ID, Status: agent.Skipped})
	}
}

// scriptAnswered reads a script's output: a header, and a text for each print.
func (p *parser) scriptAnswered(index int, texts []jsonl.Value, sink agent.Sink) {
	p.Unshown = slices.DeleteFunc(p.Unshown, func(command unshown) bool { return command.settle(texts, sink) })
	var header string
	if len(texts) > 0 {
		header, _, _ = strings.Cut(texts[0].Head(headerBytes), "\n")
	}
	s := &p.Scripts[index]
	if cell := lineAfter(header, "Script running with cell ID "); cell != "" {
		s.Cell = cell
		return
	}
	if s.Evented {
		s.settleDenied(texts, sink)
	} else {
		s.settleFromOutput(texts, header == "Script completed", sink)
		if s.Partial {
			sink.Call(agent.Call{ID: s.ID, Op: agent.Bash, Partial: true})
			sink.Result(agent.Result{ID: s.ID, Status: agent.Unseen})
		}
	}
	if p.Scripts = slices.Delete(p.Scripts, index, index+1); len(p.Scripts) == 0 {
		p.endScripts(sink)
	}
}

// settle gives the command's result if any of the texts shows its output.
func (c unshown) settle(texts []jsonl.Value, sink agent.Sink) bool {
	var showing []jsonl.Value
	for _, text := range texts {
		if slices.ContainsFunc(c.Samples, func(s sample) bool { return s.isIn(text.Raw()) }) {
			showing = append(showing, text)
		}
	}
	if len(showing) == 0 {
		return false
	}
	result := agent.Result{ID: c.ID, Status: c.Status, Output: func() string { return joinTexts(showing, printed) }}
	if len(showing) == 1 {
		result.Source = showing[0]
	}
	sink.Result(result)
	return true
}

// settleDenied blames each denial on the next command that has no event.
func (s *script) settleDenied(texts []jsonl.Value, sink agent.Sink) {
	rest := s.Planned
	for _, text := range texts {
		if len(rest) > 0 && isDenial(text) {
			sink.Result(agent.Result{ID: rest[0].ID, Status: agent.Denied})
			rest = rest[1:]
		}
	}
	withdraw(rest, sink)
}

func isDenial(text jsonl.Value) bool { return strings.Contains(text.Head(headerBytes), hookDenial) }

// settleFromOutput serves the legacy layout, which has no events. It takes the
// prints to be in the order of the commands, where their numbers allow that.
func (s *script) settleFromOutput(texts []jsonl.Value, completed bool, sink agent.Sink) {
	if len(texts) > 1 {
		texts = texts[1:]
	}
	commands := s.Planned
	if !completed && len(commands) > 0 && len(texts) > 0 {
		last := len(texts) - 1
		ran := min(last, len(commands))
		if isDenial(texts[last]) {
			ran = min(ran, len(commands)-1)
			sink.Result(agent.Result{ID: commands[ran].ID, Status: agent.Denied})
		}
		withdraw(commands[ran:], sink)
		commands, texts = commands[:ran], texts[:last]
	}
	for i, command := range commands {
		own := texts
		if len(texts) == len(commands) {
			own = texts[i : i+1]
		}
		result := agent.Result{ID: command.ID, Status: agent.Done, Output: func() string { return joinTexts(own, printed) }}
		switch {
		case !slices.ContainsFunc(own, hasWords):
			result.Status = agent.Unseen
		case len(own) > 1:
		case isDenial(own[0]):
			result.Status = agent.Denied
		case len(texts) == len(commands) && strings.HasPrefix(own[0].Head(8), `{"`) && jsonl.Parse([]byte(own[0].Str())).Get("exit_code").Int() != 0:
			result.Status = agent.Failed
		}
		sink.Result(result)
	}
}

// hasWords tells a file's text from nothing, or from an exit code or a length.
func hasWords(text jsonl.Value) bool {
	return strings.ContainsFunc(withoutHeader(text.Head(headerBytes)), unicode.IsLetter)
}

func withoutHeader(text string) string {
	if header, body, found := strings.Cut(text, "\nOutput:\n"); found && strings.HasPrefix(header, "Script ") {
		return body
	}
	return text
}

// printed decodes a print. Of a command's whole result, it keeps the output.
func printed(text jsonl.Value) string {
	body := withoutHeader(text.Str())
	if !strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "[") {
		return body
	}
	value := jsonl.Parse([]byte(body))
	var outputs []jsonl.Value
	for _, result := range append(slices.Collect(value.Items()), value) {
		if output := cmp.Or(result.Get("output"), result.Get("value", "output")); output.IsString() {
			outputs = append(outputs, output)
		}
	}
	if len(outputs) == 0 {
		return body
	}
	return joinTexts(outputs, jsonl.Value.Str)
}

// endScripts gives up on all that waits for a script's output.
func (p *parser) endScripts(sink agent.Sink) {
	for _, s := range p.Scripts {
		withdraw(s.Planned, sink)
	}
	for _, command := range p.Unshown {
		if command.Status == agent.Done {
			command.Status = agent.Unseen
		}
		sink.Result(agent.Result{ID: command.ID, Status: command.Status})
	}
	p.Scripts, p.Unshown = p.Scripts[:0], p.Unshown[:0]
}
