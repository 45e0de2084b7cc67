package history

import (
	"bufio"
	"errors"
	"time"
)

// format writes one agent's records. The texts that it gets are escaped for
// JSON already, but for prompts, replies and commands.
type format interface {
	path() string
	open()
	prompt(text string)
	reply(text string)
	shell(command, output string)
	read(file, content string)
	edit(file, before, change string)
	search(pattern, dir, output string)
	// delegate has a subagent do the work, where the agent records that.
	delegate(task string, work func())
	load(name, dir, body string)
}

func (w *writer) session(f format, spec Spec) {
	w.Sessions++
	w.id = w.uuid()
	w.cwd = repo(w.r.IntN(5))
	w.now = start.Add(time.Duration(w.r.Int64N(int64(30 * 24 * time.Hour))))
	file, err := w.create(f.path())
	if err != nil {
		w.err = errors.Join(w.err, err)
		return
	}
	w.out = bufio.NewWriterSize(file, 1<<20)
	steps := w.size(50, 0.9, 2500)
	if spec.Sessions > 0 {
		steps = 2
	}

	f.open()
	f.prompt(w.request())
	for i := 0; i < steps || spec.OneFile && w.Bytes < spec.Bytes; i++ {
		w.step(f)
		if w.chance(0.09) {
			f.reply(w.prose(w.size(100, 0.8, 2000)))
			f.prompt(w.request())
		}
	}
	f.reply(w.prose(100))
	w.err = errors.Join(w.err, w.out.Flush(), file.Close())
}

// step makes one call of the top level.
func (w *writer) step(f format) {
	name := teamSkills[1+w.r.IntN(len(teamSkills)-1)]
	dir := w.cwd + w.skillsDir + name
	switch x := w.r.Float64(); {
	case x < 0.005:
		w.Uses++
		f.load(name, dir, w.source(4000))
	case x < 0.010:
		w.Uses++
		f.shell("cat "+dir+"/SKILL.md", w.source(4000))
	case x < 0.024:
		f.delegate(w.prose(60), func() {
			for range w.size(8, 0.6, 100) {
				w.lookAround(f)
			}
		})
	case x < 0.24:
		f.edit(w.cwd+"/"+w.sourceFile(), w.source(w.size(13_000, 0.9, 2<<20)), w.source(w.size(400, 0.8, 20_000)))
	default:
		w.lookAround(f)
	}
}

// lookAround makes a call that a subagent might make too.
func (w *writer) lookAround(f format) {
	switch x := w.r.Float64(); {
	case x < 0.33:
		f.read(w.cwd+"/"+w.sourceFile(), w.source(w.size(2500, 1.3, 2<<20)))
	case x < 0.52:
		f.search(w.word(), w.cwd+"/"+w.sourceDir(), w.source(w.size(600, 1.6, 30_000)))
	default:
		f.shell(w.command(), w.source(w.size(400, 1.6, 30_000)))
	}
}
