package session

import "time"

// Overheard is a typed prompt, for a command that shows people their own words
// on their own machine. It must not be stored or sent.
type Overheard struct {
	Agent, Session string
	// At is the time of any request that the prompt gives.
	At      time.Time
	Text    string
	Reading *Reading
}

func (r *Recorder) shareWithListener(text string, reading *Reading) {
	if r.World.Overhear != nil {
		r.World.Overhear(Overheard{r.state.Agent, r.state.ID, r.thread.Now, text, reading})
	}
}
