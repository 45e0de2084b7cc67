package cursor

import (
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/internal/harness"
	"github.com/skilltail/skilltail/schema"
)

// wording knows the follow-ups that Cursor sends as the user's query.
var wording = harness.Wording{
	Tags: []string{"system_reminder", "system_notification"},
	Openings: []string{
		"Briefly inform the user about the task result",
		"The beginning of the above subagent result",
		"Perform any necessary follow-up actions",
		"Your previous response was interrupted",
	},
}

// userMessage is the blocks of a user's message, each of which may be missing.
type userMessage struct {
	attached []agent.Load
	sent     time.Time
	query    string
	hasQuery bool
}

func readUserMessage(text string) (message userMessage) {
	// Attached skills come first, and their text may mention any tag.
	const opening, closing = "<manually_attached_skills>", "</manually_attached_skills>"
	before, rest, found := strings.Cut(text, opening)
	if found && !strings.Contains(before, "<user_query>") {
		skills, after, _ := strings.Cut(rest, "\n"+closing)
		message.attached = attachedSkills(skills)
		text = after
	}

	head, query, hasQuery := strings.Cut(text, "<user_query>")
	if end := strings.LastIndex(query, "</user_query>"); end >= 0 {
		query = query[:end]
	}
	message.query = query
	message.hasQuery = hasQuery
	if start := strings.LastIndex(head, "<timestamp>"); start >= 0 {
		stamp, _, _ := strings.Cut(head[start+len("<timestamp>"):], "</timestamp>")
		message.sent = parseTime(stamp)
	}
	return message
}

// attachedSkills returns a load for each name that the path of a SKILL.md follows.
func attachedSkills(block string) (loads []agent.Load) {
	for _, entry := range strings.Split(block, "\nSkill Name: ")[1:] {
		name, rest, _ := strings.Cut(entry, "\n")
		line, _, _ := strings.Cut(rest, "\n")
		file, hasPath := strings.CutPrefix(strings.TrimSpace(line), "Path: ")
		slash := strings.LastIndexAny(file, `/\`)
		if hasPath && slash > 0 && strings.EqualFold(file[slash+1:], "SKILL.md") {
			loads = append(loads, agent.Load{Via: schema.ViaUser, Name: strings.TrimSpace(name), Dir: file[:slash], Status: agent.Done})
		}
	}
	return loads
}

// parseTime reads "Monday, Mar 2, 2026, 4:05 PM (UTC+5:30)". Anything else gives the zero time.
func parseTime(stamp string) time.Time {
	// Some systems put a narrow space before AM and PM.
	clock, zone, zoned := strings.Cut(strings.Join(strings.Fields(stamp), " "), " (UTC")
	local, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", clock)
	if err != nil || !zoned {
		return time.Time{}
	}
	zone = strings.TrimSuffix(zone, ")")
	if zone == "" {
		return local
	}
	hours, minutes, _ := strings.Cut(zone, ":")
	wholeMinutes, _ := strconv.Atoi(minutes)
	offset, err := time.ParseDuration(hours + "h" + strconv.Itoa(wholeMinutes) + "m")
	if err != nil {
		return time.Time{}
	}
	return local.Add(-offset)
}
