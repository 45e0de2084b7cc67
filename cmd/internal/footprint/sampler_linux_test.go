package footprint

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server/pse"
)

func TestStoppingTheSamplerReachesTheServersOwnVariable(t *testing.T) {
	sample := func() error { return pse.ProcUsage(new(float64), new(int64), new(int64)) }
	if err := sample(); err != nil {
		t.Fatal(err)
	}
	if StopServerSampler(); sample() == nil {
		t.Error("the NATS server still samples; see what its package pse does now")
	}
}
