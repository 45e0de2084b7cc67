package collector

import (
	"context"
	"time"
)

// Stepper runs the loop of Run by hand, on a clock of its own.
type Stepper struct {
	collector *Collector
	pace      *pace
	now       time.Time
}

func NewStepper(c *Collector) *Stepper {
	now := time.Now()
	return &Stepper{collector: c, pace: newPace(now), now: now}
}

// Tick lets time pass, takes the turn that follows a poll, and publishes what it queued.
func (s *Stepper) Tick(ctx context.Context, passed time.Duration, publisher Publisher) error {
	s.now = s.now.Add(passed)
	s.collector.reader.watcher.Poll()
	if err := s.collector.turn(ctx, s.pace, s.now); err != nil {
		return err
	}
	return s.collector.sender(publisher).Drain(ctx)
}

// Interval returns the time until the next poll.
func (s *Stepper) Interval() time.Duration { return s.pace.interval }

// Beat sends one heartbeat.
func (s *Stepper) Beat(ctx context.Context, publisher Publisher) error {
	return s.collector.sendHeartbeat(ctx, publisher)
}
