package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// event is a load or a touch, with its copy known.
type event struct {
	touch
	id                string
	subagent, rewound bool
	// calledAs is the name that a load asked for.
	calledAs string
	// loaded is set for a load by name, and stated where the transcript itself
	// says which copy answered.
	loaded, stated bool
	// turnAt places the event among the turns. It is zero for a typed skill whose prompt is yet to come.
	turnAt time.Time
	// order is its position among the session's events, and variant the number of its variant.
	order, variant int
}

func (e *event) isUse() bool { return e.Why == "" && e.Change == "" }

// isChoice reports whether the event is a use that can decide a verdict or a request.
func (e *event) isChoice() bool { return e.isUse() && !e.Incidental }

func (e *event) isWrite() bool { return e.Change != "" }

// isRead reports whether a use is neither a load nor a script's run.
func (e *event) isRead() bool { return !e.loaded && e.Part != schema.PartScript }

// isOpening reports whether the event put a skill's instructions before the model, by choice.
func (e *event) isOpening() bool { return e.isChoice() && e.Part == schema.PartInstructions }

// wasTypedOver reports whether a person called for the event's copy by a name that is not the other's.
func (e *event) wasTypedOver(other *skills.Copy) bool {
	return e.Via == schema.ViaUser && cmp.Or(e.Copy.Key, e.calledAs, e.Copy.Name) != cmp.Or(other.Key, other.Name)
}

// gatherEvents merges the threads, and works out the copy behind each load.
func (j *judgement) gatherEvents() {
	// Put every thread's touches and finished loads in one order.
	loads := map[*event]*load{}
	for threadID, t := range j.threads {
		rewound := setOf(t.Rewound)
		add := func(id string, touched touch) *event {
			e := &event{touch: touched, id: threadID + "\x00" + id, subagent: threadID != ""}
			j.events = append(j.events, e)
			return e
		}
		for id, touched := range t.Touches {
			e := add(id, *touched)
			e.rewound = rewound[callOf(id)]
		}
		for id, l := range t.Loads {
			if l.Status == agent.Pending {
				continue
			}
			e := add(id, touch{moment: l.moment, Via: l.Via, Part: schema.PartInstructions})
			e.rewound = rewound[id]
			e.loaded = true
			e.calledAs = l.Name
			loads[e] = l
		}
	}
	slices.SortFunc(j.events, func(a, b *event) int { return cmp.Or(a.compare(b.moment), cmp.Compare(a.id, b.id)) })

	// Identify the loads in that order, since a repeated name gets the copy that it got before.
	lastLoaded := map[string]skills.Copy{}
	j.delegated = delegatedIn(j.threads)
	kept := j.events[:0]
	for _, e := range j.events {
		if e.At.IsZero() {
			e.At = j.top.Started
		}
		e.turnAt = e.At
		if l := loads[e]; l != nil {
			if l.BeforePrompt {
				e.turnAt = l.Prompted
			}
			found := j.identify(l, e.At, lastLoaded)
			e.Copy = found.copy
			e.stated = found.stated && !l.Injected
			e.Why = whyOf(l.Status)
			if e.Why == "" && !l.Injected {
				lastLoaded[l.Name] = e.Copy
			}
			// A typed name that leads to no one skill was a built-in command, or plain text.
			if l.IfInstalled && (!found.known || l.Copy == nil && isAmbiguous(j.inv, l.Name)) {
				continue
			}
		}
		kept = append(kept, e)
	}
	j.events = kept
}

// whyOf returns why a load failed, or "" if it didn't.
func whyOf(status agent.Status) schema.Why {
	switch status {
	case agent.Failed:
		return schema.WhyError
	case agent.Denied:
		return schema.WhyDenied
	}
	return ""
}

func (j *judgement) usedCopies() (copies []*skills.Copy) {
	seen := folderSet{}
	for _, e := range j.events {
		if e.isChoice() && !seen.has(&e.Copy) {
			seen.add(&e.Copy)
			copies = append(copies, &e.Copy)
		}
	}
	return copies
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}
