package state

import (
	"errors"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestOnlyTheDatabasesPanicsAreDamage(t *testing.T) {
	err := guardInUse(func() error {
		new(bolt.Bucket).Get(nil)
		return nil
	})
	if !errors.Is(err, ErrDamaged) {
		t.Errorf("a panic in the database gave %v", err)
	}

	defer func() {
		if cause := recover(); cause != "a bug" {
			t.Errorf("our own panic became %v, %v", cause, err)
		}
	}()
	err = guardInUse(func() error { panic("a bug") })
}
