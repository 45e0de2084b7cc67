package guard_test

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualsRuleAgainstForcePushes(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/guard.md")
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)
	if example == nil {
		t.Fatalf("the manual has no example: %v", err)
	}
	w := claudeWorld(t, string(example[1]))
	for _, command := range []string{
		"git push -f", "git push --force", "git push origin main -f", "git push -uf origin main", "git push origin +main",
		"git push origin '+HEAD:main'", "cd app && git -C . push -f", "git push --force-with-lease --force", "git push --mirror",
		"/usr/bin/git --no-pager push -f",
	} {
		if !isDenial(w.run(command)) {
			t.Errorf("%q is let through", command)
		}
	}
	for _, command := range []string{
		"git push", "git push --force-with-lease", "git push --force-with-lease=main:abc --force-if-includes origin main",
		"git push --follow-tags", "git push -u origin fix-f", "git push origin c++", "git commit -m 'never push -f'", "git push; rm -f x",
	} {
		w.passes(w.run(command))
	}
}
