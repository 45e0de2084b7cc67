package footprint

import _ "unsafe" // for go:linkname

// sampledFile is what the NATS server's sampler reads. If a later server has no
// such variable, this one stands alone and does nothing, and a test fails.
//
//go:linkname sampledFile github.com/nats-io/nats-server/v2/server/pse.procStatFile
var sampledFile string

// StopServerSampler is for a process that will run no NATS server. Merely linking
// the server starts a timer that samples the process's CPU time each second, and
// costs as much as all of an idle collector's own work. It has no switch, but
// ends at its first failed read.
//
//go:norace
func StopServerSampler() {
	// Only the length changes, so the sampler can't see half a write.
	sampledFile = sampledFile[:0]
}
