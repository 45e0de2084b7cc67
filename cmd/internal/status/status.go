// Package status puts a collector's status into words for a person.
package status

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// Problem is something that a collector's owner should know.
type Problem struct {
	What   string `json:"what"`
	Remedy string `json:"remedy"`
	// Blocking is set where events are not flowing.
	Blocking bool `json:"blocking"`
}

// Problems says what is wrong and what to do, the worst first.
func Problems(s collector.Status, p Policy) []Problem {
	problems := []Problem{}
	add := func(holds, blocking bool, what, remedy string) {
		if holds {
			problems = append(problems, Problem{what, remedy, blocking})
		}
	}
	add(!s.Running, true, "The collector is not running.",
		`Run "skilltail collect" or "skilltail service install", or for this machine alone "skilltail up". It goes on from where it stopped.`)
	add(s.Undelivered != "", true, "Events could not be sent: "+s.Undelivered,
		"Check the network, the nats, creds and nats_ca settings, and the server's log: after a full disk, NATS needs a restart. "+
			"Events wait on disk and are retried.")
	full := s.Paused == collector.ErrOutboxFull.Error()
	add(full, true, "Reading is paused: "+s.Paused+".",
		"It resumes once the centre takes them. If that may take longer than your agents keep transcripts, raise outbox_bytes.")
	add(s.Paused != "" && !full, true, "Reading is paused: "+s.Paused,
		"Free some space on the data folder's disk, and check that it can be written to. Reading resumes by itself.")
	if problem, exists := p.problem(s.Undelivered != ""); exists {
		problems = append(problems, problem)
	}
	add(s.DamagedState != "", false, "A state file was damaged: "+s.DamagedState,
		"The collector sets it aside, saves its queued events and reads the transcripts again. Check the disk, then delete the .damaged file.")
	add(s.ClockBehind, false, "The newest transcript was written in the future.",
		"Check the clock. Nothing is lost, but sessions keep the times that their agent wrote.")
	add(s.Degraded != "", false, "File notifications failed, so the collector polls: "+s.Degraded,
		"Nothing is lost. To cut the delay, raise fs.inotify.max_user_watches and max_user_instances, and restart it.")
	add(s.Files == 0, false, "No transcripts were found.",
		"If you use an agent here, check that the collector runs as you, and sees variables such as CLAUDE_CONFIG_DIR.")
	add(s.UnknownRepo > 0, false,
		"The rules hold back "+output.Plural(s.UnknownRepo, "session")+" whose repository can't be established, as in:\n"+
			strings.Join(s.UnknownFolders, "\n"),
		"Their folders were deleted or moved before they were read. To send one, put its repository back and restart the collector.")
	for _, rule := range s.Rules {
		add(rule.Sessions == 0 && s.PendingFiles == 0, false, "A rule matches no session: "+rule.Kind+" "+rule.Pattern,
			`If you have worked there, check its spelling against the names that "skilltail scan --format json" shows.`)
	}
	what := "Bad input was passed over " + output.Plural(s.Faults, "time") + ". The latest:"
	for _, f := range s.RecentFaults {
		what += "\n" + f.Error()
	}
	add(s.Faults > 0, false, what, "The rest was read. Mend a policy or a permission; for a transcript in a new format, upgrade skilltail.")
	return problems
}

// Describe prints the status for a person.
func Describe(w io.Writer, s collector.Status, p Policy, now time.Time, guards ...hookinstall.Guard) {
	state, ack, backlog := "stopped", "never", "nothing waits to be sent"
	if s.Running {
		state = fmt.Sprintf("running as process %d", s.PID)
	}
	if !s.LastAck.IsZero() {
		ack = ago(s.LastAck, now)
	}
	if s.OutboxBatches > 0 {
		backlog = fmt.Sprintf("%s to send, %s of at most %s, the oldest from %s", output.Plural(s.OutboxBatches, "envelope"),
			humanize.IBytes(uint64(s.OutboxBytes)), humanize.IBytes(uint64(s.OutboxLimit)), ago(s.OldestQueuedAt, now))
	}
	if s.PendingFiles > 0 {
		backlog += "; " + output.Plural(s.PendingFiles, "transcript") + " to read"
	}
	line := func(label, text string) { fmt.Fprintf(w, "%-10s %s\n", label, safetext.Line(text)) }
	line("Collector", s.ID+", "+state)
	label := "Sources"
	for _, source := range s.Sources {
		line(label, fmt.Sprintf("%s: %s, last written %s", source.Agent, output.Plural(source.Files, "transcript"), ago(source.Newest, now)))
		label = ""
	}
	label = "Rules"
	for _, rule := range s.Rules {
		matched := output.Plural(rule.Sessions, "session")
		if len(rule.Repos) > 0 {
			matched += ", as in " + strings.Join(rule.Repos, ", ")
		}
		line(label, rule.Kind+" "+rule.Pattern+": "+matched)
		label = ""
	}
	if len(s.Rules) > 0 {
		line("Held back", fmt.Sprintf("%s, %d of no known repository", output.Plural(s.HeldBack, "session"), s.UnknownRepo))
	}
	label = "Guard"
	for _, guard := range guards {
		line(label, guard.Agent+": "+describeGuard(guard))
		label = ""
	}
	label = "Policy"
	for _, text := range p.lines(now) {
		line(label, text)
		label = ""
	}
	line("Backlog", backlog)
	line("Last ack", ack)
	line("Faults", fmt.Sprint(s.Faults))
	for _, problem := range append(Problems(s, p), GuardProblems(guards)...) {
		prefix := "\n! "
		for text := range strings.SplitSeq(problem.What+"\n"+problem.Remedy, "\n") {
			fmt.Fprintln(w, prefix+safetext.Line(text))
			prefix = "  "
		}
	}
}

func ago(t, now time.Time) string {
	switch age := now.Sub(t); {
	case age < -time.Minute:
		return t.Local().Format(time.DateTime) + ", which is in the future"
	case age < 2*time.Minute:
		return output.Plural(max(int(age.Seconds()), 0), "second") + " ago"
	case age < 2*time.Hour:
		return output.Plural(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return output.Plural(int(age.Hours()), "hour") + " ago"
	default:
		return output.Plural(int(age.Hours()/24), "day") + " ago"
	}
}
