package guard_test

import (
	"os"
	"regexp"
	"testing"
)

func TestTheExampleRuleAgainstForcePushes(t *testing.T) {
	example := regexp.MustCompile(`name: no-force-push\n[# ]*(never: .*)`)
	for _, file := range []string{"../../../docs/guard.md", "../draft/starter.go"} {
		text, err := os.ReadFile(file)
		found := example.FindSubmatch(text)
		if found == nil {
			t.Fatalf("%s has no example: %v", file, err)
		}
		w := claudeWorld(t, "rules:\n- name: no-force-push\n  "+string(found[1]))
		for _, command := range []string{
			"git push -f", "git push --force", "git push origin main -f", "git push -uf origin main", "git push origin +main",
			"git push origin '+HEAD:main'", "cd app && git -C . push -f", "git push --force-with-lease --force", "git push --mirror",
			"/usr/bin/git --no-pager push -f",
		} {
			if !isDenial(w.run(command)) {
				t.Errorf("%s lets %q through", file, command)
			}
		}
		for _, command := range []string{
			"git push", "git push --force-with-lease", "git push --force-with-lease=main:abc --force-if-includes origin main",
			"git push --follow-tags", "git push -u origin fix-f", "git push origin c++", "git commit -m 'never push -f'", "git push; rm -f x",
		} {
			if isDenial(w.run(command)) {
				t.Errorf("%s stops %q", file, command)
			}
		}
	}
}
