package collector_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/schema"
)

// usePrinter is a Publisher that prints which skills ran.
type usePrinter struct{}

func (usePrinter) Publish(_ context.Context, _ string, encoded []byte) error {
	envelope, err := schema.Decode(encoded)
	if err != nil {
		return err
	}
	for _, update := range envelope.Updates {
		for _, use := range update.Uses {
			fmt.Println(update.Agent, "used", use.Skill, "from", use.Dir)
		}
	}
	return nil
}

// Hand a machine's events to your own code. Flush sends what there is and
// returns, where Run would go on tailing.
func Example() {
	root, dataDir, remove := exampleMachine()
	defer remove()

	c, err := collector.New(collector.Config{Root: root, Home: "/home/dev", DataDir: dataDir})
	if err != nil {
		panic(err)
	}
	defer c.Close()
	if err := c.Flush(context.Background(), usePrinter{}); err != nil {
		panic(err)
	}
	// Output: claude-code used deploy from ~/.claude/skills/deploy
}

// Send a machine's events to a centre. For one that asks for a credential, also
// set CredsFile to the file from "skilltail enroll laptop-7".
func ExampleCollector_Connect() {
	root, dataDir, remove := exampleMachine()
	defer remove()
	url, stop := exampleCentre()
	defer stop()

	c, err := collector.New(collector.Config{
		Root: root, Home: "/home/dev", DataDir: dataDir,
		Options: &collector.Options{Destination: collector.Fleet, ID: "laptop-7", Team: "payments"},
	})
	if err != nil {
		panic(err)
	}
	defer c.Close()
	centre, err := c.Connect(collector.NATS{URL: url})
	if err != nil {
		panic(err)
	}
	defer centre.Close()
	if err := c.Flush(context.Background(), centre); err != nil {
		panic(err)
	}

	status := c.Status()
	fmt.Println(status.ID, "read", status.Files, "transcript")
	fmt.Println("acknowledged:", !status.LastAck.IsZero(), "waiting:", status.OutboxBatches)
	// Output:
	// laptop-7 read 1 transcript
	// acknowledged: true waiting: 0
}

// See what a collector would send, without sending it or changing its state.
func ExampleRehearse() {
	root, dataDir, remove := exampleMachine()
	defer remove()

	config := collector.Config{Root: root, Home: "/home/dev", DataDir: dataDir}
	if err := collector.Rehearse(context.Background(), config, usePrinter{}); err != nil {
		panic(err)
	}
	_, err := collector.ReadStatus(dataDir, collector.Local)
	fmt.Println("has never run:", errors.Is(err, fs.ErrNotExist))
	// Output:
	// claude-code used deploy from ~/.claude/skills/deploy
	// has never run: true
}
