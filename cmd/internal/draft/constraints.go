package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file turns a sentence into patterns. It must account for every word,
// since one more, as in "never commit secrets", makes another rule.

// constraint is what one sentence requires or forbids.
type constraint struct {
	sentence string
	must     bool
	// words name what it is about.
	words        []string
	shell, write []string
}

const (
	forcePush = `^git push( .*)? (-[a-z]*f[a-z]*|--force|\+\S+)( |$)`
	anyFile   = "**"
)

// inEnglish lets one grammar read both languages. A longer phrase comes before its start.
var inEnglish = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"绝对", "", "你", "", "重要", "important", "注意", "note",
		"禁止", "never ", "严禁", "never ", "不要", "never ", "不得", "never ", "不准", "never ", "切勿", "never ", "请勿", "never ",
		"必须", "must ", "务必", "must ",
		"强制推送", " force push ", "强推", " force push ", "提交代码", " commit ", "推送代码", " push ", "提交", " commit ", "推送", " push ",
		"执行", " run ", "运行", " run ", "使用", " use ", "修改", " edit ", "编辑", " edit ", "改动", " edit ", "写入", " write to ",
		"任何文件", " any files ", "或者", " or ", "或", " or ", "、", ", ", "，", ", ", "：", ": ", "；", "; ", "。", ".", "！", ".",
	)
})

var (
	rule = lazyPattern(`^(?:(?:important|critical|note|rule|warning|hard gate): )?(?:you |this skill )?` +
		`(never|do not|don't|must not|must never|mustn't|must always|must|always) (.+?)[.!]?$`)
	aside     = lazyPattern(` [—–-]{1,2} |—|; `)
	ownRun    = lazyPattern(` (?:during|in|from|as part of) (?:this|the|an?) (\w+)$`)
	separator = lazyPattern(` ?,(?: n?or)? | n?or `)
	gitVerb   = lazyPattern(`^(commit|push|rebase)(?: anything| (?:any |the |your )?changes)?$`)
	forcing   = lazyPattern("^(?:force[- ]push|(?:run |use )?`?git push (?:--force|-f)`?)$")
	opensPR   = lazyPattern(`^(?:create|open) (?:an? )?(?:prs?|pull requests?)$`)
	command   = lazyPattern("^(run |execute |use |)(?:`([a-z.][\\w./:=@ -]*)`|(git [a-z]+(?: -[a-z-]+)*))$")
	editing   = lazyPattern(`^(?:(?:edit|modify|change|touch|write to|write|create|delete)(?:,? or |, | ))*(?:edit|modify|change|touch|write to)(?: or \w+)? (.+)$`)
	writing   = lazyPattern(`^(?:(?:write|save)(?: (?:an?|the|your) \w+)? (?:to|in)|write|update) (\S+)$`)
	filePath  = lazyPattern(`^(?:~/)?[\w.*/-]+$`)
	fileName  = lazyPattern(`^\.[a-z]|\.(?:md|txt|json|ya?ml|toml|lock|sum|mod|go|py|[jt]sx?|rs|sh|sql|html|css|xml|csv)$`)
	nonWord   = lazyPattern(`[^a-z0-9]+`)
)

// constraintsOf returns what a skill's body requires or forbids in so many words.
func constraintsOf(skill, body string) (found []constraint) {
	said := readProse(body)
	for _, sentence := range said.sentences {
		c, ok := parseRule(skill, sentence)
		isRepeat := slices.ContainsFunc(found, func(other constraint) bool { return other.name() == c.name() })
		if ok && !isRepeat && !c.forbidsAny(said.commands) {
			found = append(found, c)
		}
	}

	// A skill that must write a file doesn't mean that one by "any file".
	if slices.ContainsFunc(found, func(c constraint) bool { return c.must && len(c.write) > 0 }) {
		found = slices.DeleteFunc(found, func(c constraint) bool { return slices.Contains(c.write, anyFile) })
	}
	return found
}

// forbidsAny reports whether the skill's own commands would break the
// constraint. Its sentence then holds only for a part of the skill.
func (c *constraint) forbidsAny(commands []string) bool {
	return !c.must && slices.ContainsFunc(c.shell, func(pattern string) bool {
		anywhere := regexp.MustCompile(`(?i)^(?:[^#]*[;&|] *)?` + strings.TrimPrefix(pattern, "^"))
		return slices.ContainsFunc(commands, anywhere.MatchString)
	})
}

func parseRule(skill, sentence string) (constraint, bool) {
	// Set aside a reason that follows the rule.
	english := strings.Join(strings.Fields(inEnglish().Replace(sentence)), " ")
	parts := aside().Split(english, 2)
	match := rule().FindStringSubmatch(parts[0])
	if match == nil || len(parts) > 1 && narrowing().MatchString(parts[1]) {
		return constraint{}, false
	}
	c := constraint{sentence: sentence, must: slices.Contains([]string{"must", "must always", "always"}, strings.ToLower(match[1]))}

	// "During a review" narrows nothing in a skill that is the review.
	what := strings.TrimSpace(match[2])
	if own := ownRun().FindStringSubmatch(what); own != nil {
		if slices.Contains(nonWord().Split(strings.ToLower(skill)+" skill", -1), strings.ToLower(own[1])) {
			what = strings.TrimSuffix(what, own[0])
		}
	}

	var ok bool
	if c.must {
		ok = c.require(what)
	} else {
		ok = c.forbid(what)
	}
	return c, ok
}

// require takes one action only, since a matcher is content with any of its patterns.
func (c *constraint) require(action string) bool {
	if match := writing().FindStringSubmatch(action); match != nil {
		c.words = append(c.words, "write")
		return c.addPath(match[1])
	}
	// "Always use X" says how to do a thing, and not that it must be done.
	match := command().FindStringSubmatch(action)
	if match == nil || !isRunning(match[1]) {
		return false
	}
	c.words = append(c.words, "run")
	c.addCommand(cmp.Or(match[2], match[3]))
	return true
}

func isRunning(verb string) bool {
	return strings.EqualFold(verb, "run ") || strings.EqualFold(verb, "execute ")
}

func (c *constraint) forbid(actions string) bool {
	if match := editing().FindStringSubmatch(actions); match != nil {
		c.words = append(c.words, "edit")
		return !slices.ContainsFunc(separator().Split(match[1], -1), func(file string) bool { return !c.addPath(file) })
	}
	var verb string // that of "run `a` or `b`" holds for both
	for _, action := range separator().Split(actions, -1) {
		git := gitVerb().FindStringSubmatch(action)
		run := command().FindStringSubmatch(action)
		switch {
		case forcing().MatchString(action):
			c.words = append(c.words, "force push")
			c.shell = append(c.shell, forcePush)
		case git != nil:
			c.addCommand("git " + strings.ToLower(git[1]))
		case opensPR().MatchString(action):
			c.addCommand("gh pr create")
		case run != nil:
			verb = cmp.Or(run[1], verb)
			line := cmp.Or(run[2], run[3])
			// What is only "used" may as well be a function or a keyword.
			program, _, _ := strings.Cut(line, " ")
			if !isRunning(verb) && !slices.Contains([]string{"git", "gh", "rm", "npm", "yarn", "pnpm", "pip", "docker", "kubectl"}, program) {
				return false
			}
			c.addCommand(line)
		default:
			return false
		}
	}
	return true
}

func (c *constraint) addCommand(line string) {
	line = strings.TrimSpace(line)
	c.words = append(c.words, strings.TrimPrefix(line, "git "))
	c.shell = append(c.shell, "^"+regexp.QuoteMeta(line)+"( |$)")
}

// addPath reports false for words that don't surely name a file or a folder.
func (c *constraint) addPath(words string) bool {
	if !c.must && slices.Contains([]string{"files", "any file", "any files"}, strings.ToLower(words)) {
		c.words = append(c.words, "files")
		c.write = append(c.write, anyFile)
		return true
	}
	glob := strings.TrimPrefix(strings.Trim(words, "`"), "./")
	inFolder := strings.Contains(glob, "/")
	isPath := fileName().MatchString(glob) || inFolder && strings.HasPrefix(words, "`") || strings.HasSuffix(glob, "/")
	// Capitals such as YYYY-MM-DD or NAME stand for something else.
	hasPlaceholder := slices.ContainsFunc(nonWord().Split(glob, -1), func(word string) bool {
		return slices.Contains([]string{"YYYY", "NNN", "NNNN", "N", "XXX", "NAME", "DATE", "SLUG", "ID"}, word)
	})
	if !isPath || hasPlaceholder || !filePath().MatchString(glob) || strings.Contains(glob, "..") {
		return false
	}
	c.words = append(c.words, glob)
	switch {
	case !inFolder:
		c.write = append(c.write, "**/"+glob)
	case !fileName().MatchString(glob) && !strings.HasSuffix(glob, "/") && !strings.HasSuffix(glob, "*"):
		c.write = append(c.write, glob, glob+"/")
	default:
		c.write = append(c.write, glob)
	}
	return true
}

func (c *constraint) verb() string {
	if c.must {
		return "must"
	}
	return "never"
}

// name leaves the machine in events, so it holds only a few plain words.
func (c *constraint) name() string {
	const maxBytes = 48
	name := nonWord().ReplaceAllString(strings.ToLower(c.verb()+" "+strings.Join(c.words, " ")), "-")
	return strings.TrimSuffix(name[:min(len(name), maxBytes)], "-")
}
