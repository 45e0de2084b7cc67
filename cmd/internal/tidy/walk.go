package tidy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
)

// Walk is one conversation with a person.
type Walk struct {
	In  io.Reader
	Out io.Writer
	// Examine looks at the disk anew. It need not read the history.
	Examine  func() (*Library, error)
	Journals Journals
	// UndoCommand is what the person is told to run.
	UndoCommand string

	library *Library
	journal *journal
	answers chan string
	applied int
}

// The answers that leave a question without a remedy.
var (
	errQuit     = errors.New("quit")
	errSkipKind = errors.New("skip the rest of this kind")
)

// Run starts from a library that has its history. It ends when the problems do,
// when the person quits, when In ends or when ctx does.
func (w *Walk) Run(ctx context.Context, library *Library, now time.Time) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.library, w.journal, w.answers = library, w.Journals.start(now), make(chan string)
	go w.listen(ctx)

	library.writeSummary(w.Out)
	err := w.askOfProblems(ctx)
	if err == nil {
		err = w.askOfDeadWeight(ctx)
	}

	fmt.Fprintln(w.Out)
	if w.applied == 0 {
		say(w.Out, "Nothing was changed.")
	} else {
		w.library.writeSummary(w.Out)
		say(w.Out, "Made %s, which new sessions will see. To undo: %s", output.Plural(w.applied, "change"), w.UndoCommand)
	}
	if errors.Is(err, errQuit) || errors.Is(err, errSkipKind) {
		return nil
	}
	return err
}

// listen reads apart from ask, since an interrupt doesn't end a terminal's read.
func (w *Walk) listen(ctx context.Context) {
	defer close(w.answers)
	for lines := bufio.NewScanner(w.In); lines.Scan(); {
		select {
		case w.answers <- strings.ToLower(strings.TrimSpace(lines.Text())):
		case <-ctx.Done():
			return
		}
	}
}

func (w *Walk) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(w.Out, question)
	select {
	case answer, isOpen := <-w.answers:
		if isOpen && answer != "q" && answer != "quit" {
			return answer, nil
		}
	case <-ctx.Done():
	}
	return "", errQuit
}

// askOfProblems takes the worst open problem each time, as a remedy may settle or uncover others.
func (w *Walk) askOfProblems(ctx context.Context) error {
	asked, skipped := map[string]bool{}, map[kind]bool{}
	for {
		open := slices.DeleteFunc(w.library.problems(), func(p problem) bool { return asked[p.id] || skipped[p.kind] })
		if len(open) == 0 {
			return nil
		}
		p := open[0]
		w.library.writeProblem(w.Out, p, len(asked)+1, len(asked)+len(open))
		asked[p.id] = true
		err := w.choose(ctx, writeRemedies(w.Out, p.remedies(), p.advice), p.id)
		if errors.Is(err, errSkipKind) {
			skipped[p.kind] = true
		} else if err != nil {
			return err
		}
	}
}

func (w *Walk) askOfDeadWeight(ctx context.Context) error {
	unused := w.library.deadWeight()
	if len(unused) == 0 {
		return nil
	}
	w.library.writeDeadWeight(w.Out, unused)
	for {
		answer, err := w.ask(ctx, "Which? all, or numbers such as 1-5,8; Enter for none: ")
		if err != nil || answer == "" || answer == "s" {
			return err
		}
		chosen, err := pick(answer, unused)
		if err == nil {
			return w.choose(ctx, writeRemedies(w.Out, w.library.bulkRemedies(chosen), ""), "")
		}
		say(w.Out, "%v.", err)
	}
}

// choose asks until a remedy has cleared the problem, or the person passes.
func (w *Walk) choose(ctx context.Context, remedies []remedy, problemID string) error {
	for len(remedies) > 0 {
		answer, err := w.ask(ctx, "Pick a number; Enter skips, r skips the rest of this kind, q quits: ")
		number, _ := strconv.Atoi(answer) // anything else is 0
		switch {
		case err != nil, answer == "", answer == "s", answer == "skip":
			return err
		case answer == "r":
			return errSkipKind
		case number < 1 || number > len(remedies):
			say(w.Out, "%q is no number from 1 to %d.", answer, len(remedies))
			continue
		}

		r := remedies[number-1]
		fmt.Fprint(w.Out, r.diff())
		if answer, err = w.ask(ctx, "Apply? [y/N] "); err != nil {
			return err
		}
		if answer != "y" && answer != "yes" {
			continue
		}
		if worked, err := w.try(r, problemID); worked || err != nil {
			return err
		}
	}
	return nil
}

// try applies a remedy, and takes it back unless it worked. It fails only if that does.
func (w *Walk) try(r remedy, problemID string) (worked bool, err error) {
	first := len(w.journal.Edits)
	now, failure := w.applyAndCheck(r, problemID)
	if failure == nil {
		w.library = now
		w.applied++
		say(w.Out, "Done.")
		return true, nil
	}
	var stuck error
	err = w.journal.revertFrom(first, func(e *edit, err error) {
		if err != nil {
			stuck = fmt.Errorf("%w, and %s could not be put back: %w; see %s", failure, e.Name, err, w.UndoCommand)
		}
	})
	if err = errors.Join(err, stuck); err != nil {
		w.applied++
		return false, err
	}
	say(w.Out, "Not done, and the files are as they were: %v.", failure)
	return false, nil
}

func (w *Walk) applyAndCheck(r remedy, problemID string) (*Library, error) {
	if err := w.journal.apply(r.edits); err != nil {
		return nil, err
	}
	now, err := w.Examine()
	if err != nil {
		return nil, err
	}
	now.keepHistory(w.library)
	if err := r.check(now); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(now.problems(), func(p problem) bool { return p.id == problemID }) {
		return nil, errors.New("doctor still found the same")
	}
	return now, nil
}
