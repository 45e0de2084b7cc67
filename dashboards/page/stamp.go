package page

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// Each insert takes a new block number, and a merge keeps the highest, so this
// changes with the data and reads none of it.
const stampSQL = `SELECT sum(cityHash64(table, partition_id, block)) FROM (
  SELECT table, partition_id, max(max_block_number) AS block
  FROM system.parts WHERE database = currentDatabase() AND active GROUP BY table, partition_id)`

const (
	// stampReuse bounds the load, however many pages are open.
	stampReuse   = 200 * time.Millisecond
	stampTimeout = 2 * time.Second
	// The stamp also changes with the clock: relative ranges move, and
	// system.parts shows neither other shards nor anything without a grant.
	stampTick      = 30 * time.Second
	blindStampTick = 2 * time.Second
)

// stampCache gives a string that changes whenever an answer may have.
type stampCache struct {
	mu    sync.Mutex
	read  time.Time
	stamp string
}

func (c *stampCache) get(ctx context.Context, db catalog.Database) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) < stampReuse {
		return c.stamp
	}
	// Other requests wait for this answer, so one client's leaving mustn't end it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stampTimeout)
	defer cancel()
	grid, err := db.Query(ctx, stampSQL, nil)
	c.read = time.Now()
	if err != nil {
		// If ClickHouse is down, the queries that this sets off will say so.
		c.stamp = fmt.Sprint(c.read.Truncate(blindStampTick).Unix())
	} else {
		c.stamp = fmt.Sprint(grid.Rows[0][0], "-", c.read.Truncate(stampTick).Unix())
	}
	return c.stamp
}
