//go:build live && linux

package live

func init() {
	register(agent{
		name: "claude-code", npm: "@anthropic-ai/claude-code", version: "2.1.358",
		skills: ".claude/skills",
		setUp: func(w *world) {
			w.setenv("ANTHROPIC_BASE_URL", w.model.URL)
			w.setenv("ANTHROPIC_API_KEY", "unused")
			w.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
		},
		command: func(prompt string) []string {
			return []string{"claude", "--permission-mode=default", "--allowedTools=Skill,Read,Bash", "--print", prompt}
		},
		load:  func(skill string) call { return call{"Skill", object{"skill": skill}} },
		read:  func(path string) call { return call{"Read", object{"file_path": path}} },
		shell: func(command string) call { return call{"Bash", object{"command": command}} },
	})
}
