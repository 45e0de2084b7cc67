// Package bench holds the benchmarks behind docs/performance.md. Each reports
// our figure beside a baseline from the same run.
package bench

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
