package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// SetRetention makes this node delete a session once the day on which it
// started is more than days ago, and a machine's row once it is that old. An
// install's age counts from its end. Zero keeps everything.
func (s *Store) SetRetention(ctx context.Context, days int) error {
	ctx, cancel := context.WithTimeout(ctx, rewriteTimeout)
	defer cancel()
	layout, _, err := s.layout(ctx)
	if err != nil {
		return err
	}
	return s.retain(ctx, layout, tables(), days)
}

// inheritRetention gives the tables that a migration has created the retention
// of the sessions, so that no row of a session outlives it.
func (s *Store) inheritRetention(ctx context.Context, layout Layout, m migration) error {
	engine, err := s.engineOf(ctx, layout.local("raw_sessions"))
	if err != nil {
		return err
	}
	rule := regexp.MustCompile(` TTL toDate\(started_at\) \+ toIntervalDay\((\d{1,5})\)`).FindStringSubmatch(engine)
	if rule == nil {
		return nil
	}
	interval, _ := strconv.Atoi(rule[1]) // it is a few digits
	var created []table
	for _, t := range tables() {
		creates := func(statement string) bool {
			return strings.HasPrefix(statement, "CREATE TABLE IF NOT EXISTS "+t.name+" ")
		}
		if slices.ContainsFunc(m.statements, creates) {
			created = append(created, t)
		}
	}
	return s.retain(ctx, layout, created, interval-1)
}

func (s *Store) retain(ctx context.Context, layout Layout, chosen []table, days int) error {
	for _, t := range chosen {
		name := layout.local(t.name)
		engine, err := s.engineOf(ctx, name)
		if err != nil {
			return err
		}
		rule := t.retentionRule(days)
		switch {
		case days == 0 && strings.Contains(engine, " TTL "):
			err = s.execute(ctx, "ALTER TABLE "+name+" REMOVE TTL")
		case days > 0 && !strings.Contains(engine, rule):
			err = s.execute(ctx, "ALTER TABLE "+name+" MODIFY "+rule)
		}
		if err != nil {
			return s.fail("set the retention of "+name, err)
		}
	}
	return nil
}

// retentionRule lets a whole day expire at once, so that an old revision never
// outlives the one that replaced it.
func (t table) retentionRule(days int) string {
	column, condition := "at", ""
	switch {
	case t.has("started_at"):
		column = "started_at"
	case t.has("until"):
		column, condition = "until", " WHERE NOT current"
	case t.has("since"):
		column = "since"
	}
	return fmt.Sprintf("TTL toDate(%s) + toIntervalDay(%d)%s", column, days+1, condition)
}

// engineOf returns a table's engine clause, which holds its retention.
func (s *Store) engineOf(ctx context.Context, name string) (engine string, err error) {
	query := "SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name = " + quoteText(name)
	err = s.conn.QueryRow(ctx, query).Scan(&engine)
	return engine, s.fail("read the retention of "+name, err)
}
