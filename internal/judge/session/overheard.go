package session

import (
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Overheard is a typed prompt, for a command that shows people their own words
// on their own machine. It must not be stored or sent.
type Overheard struct {
	Agent, Session string
	// At is the time of any request that the prompt gives.
	At      time.Time
	Text    string
	Reading *Reading
	// Inventory is the session's.
	Inventory *skills.Inventory
}

// Against returns what the prompt would have asked of other skills, at the same point of its session.
func (o Overheard) Against(menu *Menu) Reading {
	reading := menu.Read(o.Text)
	if o.Reading.isAside {
		reading.doubtAsides()
	}
	return reading
}

func (r *Recorder) shareWithListener(text string, reading *Reading) {
	if r.World.Overhear != nil {
		r.World.Overhear(Overheard{r.state.Agent, r.state.ID, r.thread.Now, text, reading, r.state.Inventory})
	}
}
