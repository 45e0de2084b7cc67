package collector_test

import (
	"crypto/md5"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// saveSessions puts each session's records, by its id, where the agent keeps them.
func saveSessions(t *testing.T, m *testhome.Machine, agentName string, sessions map[string]string) {
	t.Helper()
	switch agentName {
	case "opencode":
		saveOpenCode(m, sessions)
	case "openclaw":
		saveOpenClaw(t, m, sessions)
	case "kimi-cli":
		saveKimiCLI(m, sessions)
	case "cursor":
		saveCursor(m, sessions)
	default:
		file, known := map[string]string{
			"claude-code": ".claude/projects/shop/%s.jsonl",
			"codex":       ".codex/sessions/2025/01/02/rollout-2025-01-02T10-00-00-%s.jsonl",
			"copilot-cli": ".copilot/session-state/%s/events.jsonl",
			"gemini-cli":  ".gemini/tmp/shop/chats/session-%s.jsonl",
			"kimi-code":   ".kimi-code/sessions/wd_shop_0/%s/agents/main/wire.jsonl",
			"pi":          ".pi/agent/sessions/--shop--/start_%s.jsonl",
			"qwen-code":   ".qwen/projects/shop/chats/%s.jsonl",
		}[agentName]
		if !known {
			t.Fatalf("saveSessions doesn't know where %s keeps a session", agentName)
		}
		for id, records := range sessions {
			m.Write(testhome.Home+"/"+fmt.Sprintf(file, id), records)
		}
	}
}

// saveOpenCode takes a session, a message and then its parts.
func saveOpenCode(m *testhome.Machine, sessions map[string]string) {
	const storage = testhome.Home + "/.local/share/opencode/storage/"
	for id, records := range sessions {
		lines := slices.Collect(strings.Lines(records))
		m.Write(storage+"session/shop/"+id+".json", lines[0])
		m.Write(storage+"message/"+id+"/msg_"+id+".json", lines[1])
		for i, part := range lines[2:] {
			m.Write(fmt.Sprintf("%spart/msg_%s/prt_%s%d.json", storage, id, id, i), part)
		}
	}
}

// saveOpenClaw takes a conversation's entry, and then the transcript.
func saveOpenClaw(t *testing.T, m *testhome.Machine, sessions map[string]string) {
	t.Helper()
	const file = testhome.Home + "/.openclaw/agents/main/agent/openclaw-agent.sqlite"
	m.Write(file, "")
	db, err := sql.Open("sqlite", m.Local(file)+"?_pragma=synchronous(off)&_pragma=journal_mode(off)")
	must(t, err)
	defer db.Close()
	exec := func(statement string, args ...any) {
		_, err := db.Exec(statement, args...)
		must(t, err)
	}
	exec(`CREATE TABLE transcript_events (session_id, seq, created_at, event_json, PRIMARY KEY (session_id, seq));
		CREATE TABLE session_windows (session_id, session_key, created_at, previous_session_id, spawned_by);
		CREATE TABLE session_nodes (session_key, current_session_id, fork_source_session_id, entry_json)`)
	for id, records := range sessions {
		lines := slices.Collect(strings.Lines(records))
		exec(`INSERT INTO session_nodes VALUES (?1, ?1, NULL, ?2)`, id, lines[0])
		exec(`INSERT INTO transcript_events SELECT ?, key, 0, value FROM json_each(?)`, id, testhome.JSONLine(lines[1:]))
	}
}

// saveKimiCLI takes the start folder's entry in kimi.json, and then the log. A call's
// arguments come as an object, so that each can be planted, and are stored as text.
func saveKimiCLI(m *testhome.Machine, sessions map[string]string) {
	arguments := regexp.MustCompile(`\{"(path|command)":[^}]*\}`)
	seconds := regexp.MustCompile(`"timestamp":\d+`)
	var folders []string
	for id, records := range sessions {
		folder, log, _ := strings.Cut(records, "\n")
		folders = append(folders, folder)
		// Sessions with the same times would be copies of one another.
		log = seconds.ReplaceAllString(log, fmt.Sprintf("${0}.%04d", len(folders)))
		hash := md5.Sum([]byte(jsonl.Parse([]byte(folder)).Get("path").Str()))
		m.Write(fmt.Sprintf("%s/.kimi/sessions/%x/%s/wire.jsonl", testhome.Home, hash, id), arguments.ReplaceAllStringFunc(log, strconv.Quote))
	}
	slices.Sort(folders)
	m.Write(testhome.Home+"/.kimi/kimi.json", `{"work_dirs":[`+strings.Join(slices.Compact(folders), ",")+`]}`)
}

// saveCursor takes the workspace's path, which names the project's folder, and then the transcript.
func saveCursor(m *testhome.Machine, sessions map[string]string) {
	word := regexp.MustCompile(`[A-Za-z0-9]+`)
	for id, records := range sessions {
		workspace, transcript, _ := strings.Cut(records, "\n")
		project := strings.Join(word.FindAllString(jsonl.Parse([]byte(workspace)).Get("path").Str(), -1), "-")
		m.Write(testhome.Home+"/.cursor/projects/"+project+"/agent-transcripts/"+id+".jsonl", transcript)
	}
}
