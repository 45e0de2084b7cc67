// Package bench holds the benchmarks behind docs/performance.md. Each reports
// our figure beside a baseline from the same run.
package bench

import (
	"flag"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

var release = flag.String("release", "", "path of an earlier skilltail, to measure beside today's")

func TestMain(m *testing.M) { testenv.Main(m) }
