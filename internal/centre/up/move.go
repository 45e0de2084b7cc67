package up

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/authority"
	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// Stopped is a data folder on which no pipeline runs, or can start. Its methods
// copy what it holds to outside servers. They delete nothing, and can be repeated.
type Stopped struct {
	claim  *Claim
	logger *slog.Logger
}

// OpenStopped locks a data folder on which a pipeline has run.
func OpenStopped(ctx context.Context, dir string, logger *slog.Logger) (*Stopped, error) {
	path := filepath.Join(dir, lockFile)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf(`"skilltail up" has not run on %s; name its folder with --data DIR`, dir)
	}
	if running, err := Find(ctx, dir); err == nil {
		return nil, fmt.Errorf(`"skilltail up" is running on %s (process %d); stop it first, and machines will keep their events meanwhile`, dir, running.PID)
	}
	claim := &Claim{dir: dir, lock: flock.New(path)}
	if err := claim.acquire(ctx); err != nil {
		return nil, err
	}
	return &Stopped{claim: claim, logger: logger}, nil
}

// Close unlocks the folder.
func (s *Stopped) Close() {
	_ = s.claim.lock.Close() // closing the file unlocks it in any case
}

// CopyHistory copies the embedded ClickHouse's rows to dsn, and returns how many.
func (s *Stopped) CopyHistory(ctx context.Context, dsn string, progress io.Writer) (int, error) {
	if _, err := os.Stat(filepath.Join(s.claim.dir, clickHouseFolder)); err != nil {
		return 0, fmt.Errorf("%s holds no history, as it has used an outside ClickHouse; leave out --clickhouse", s.claim.dir)
	}
	to, err := store.Open(ctx, dsn)
	if err != nil {
		return 0, err
	}
	defer to.Close()
	if err := to.CheckSchema(ctx); err != nil {
		return 0, err
	}

	engine, err := s.claim.startEngine(ctx, Config{Progress: progress, Logger: s.logger})
	if err != nil {
		return 0, err
	}
	defer engine.Close()
	from, err := store.Open(ctx, engine.DSN(store.DefaultDatabase))
	if err != nil {
		return 0, err
	}
	defer from.Close()
	if err := from.Migrate(ctx); err != nil {
		return 0, err
	}
	return from.CopyTo(ctx, to)
}

// FleetCopy says what CopyFleet did.
type FleetCopy struct {
	desk.Adoption
	// Messages counts the waiting messages and the dead letters.
	Messages int
}

// CopyFleet copies the desk's records and the queue to a cluster that has the
// folder's keys. An empty caFile stands for the folder's authority.
func (s *Stopped) CopyFleet(ctx context.Context, urls, caFile string) (done FleetCopy, err error) {
	if !s.claim.hasServedFleet() {
		return done, fmt.Errorf(`"skilltail up --fleet" has not run on %s; leave out --nats`, s.claim.dir)
	}
	keys := filepath.Join(s.claim.dir, keysFolder)
	cluster := access.Centre{Keys: access.Keys(keys), URLs: urls, CAFile: cmp.Or(caFile, filepath.Join(keys, authority.CertificateFile))}
	admin, err := desk.Connect(ctx, cluster)
	if err != nil {
		return done, err
	}
	defer admin.Close()

	// Open the folder's NATS to this machine alone, so that nothing changes meanwhile.
	server, err := embedded.StartNATS(filepath.Join(s.claim.dir, natsFolder), s.logger)
	if err != nil {
		return done, err
	}
	defer server.Close()
	conn, err := bus.Dial(server.URL(), s.logger)
	if err != nil {
		return done, err
	}
	defer conn.Close()

	if done.Adoption, err = admin.Adopt(ctx, conn); err != nil {
		return done, err
	}
	done.Messages, err = s.copyQueue(ctx, server.URL(), cluster)
	return done, err
}

func (s *Stopped) copyQueue(ctx context.Context, source string, cluster access.Centre) (int, error) {
	from, err := bus.OpenQueue(ctx, source, s.logger)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	options, err := asIngester(cluster).Options()
	if err != nil {
		return 0, err
	}
	to, err := bus.OpenQueue(ctx, cluster.URLs, s.logger, options...)
	if err != nil {
		return 0, err
	}
	defer to.Close()
	return from.CopyTo(ctx, to)
}
