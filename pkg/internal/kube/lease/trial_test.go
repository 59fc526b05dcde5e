package lease

import (
	"testing"
	"time"
)

func TestRevisionOrder(t *testing.T) {
	const (
		old     = "agent@hopwise-5d8f7c6b9d-x2k4p/1/aaaaa"
		fresh   = "agent@hopwise-7b9c4d5f66-m8q2z/1/bbbbb"
		sibling = "agent@hopwise-7b9c4d5f66-t5w7n/1/ccccc"
		lately  = "7b9c4d5f66 2027-01-01T11:59:00Z"
		longAgo = "7b9c4d5f66 2027-01-01T11:00:00Z"
	)
	now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name, identity, holder, trial string
		want                          revisionOrder
	}{
		{"outside a pod", "agent@laptop/7/ddddd", old, "", proven},
		{"a first install", fresh, fresh, "", proven},
		{"a standby", fresh, sibling, "", proven},
		{"beside apply", fresh, "apply@laptop/7/ddddd", "", proven},
		{"with no holder", fresh, "", "", undecided},
		{"a new revision", fresh, old, "", untried},
		{"in its trial", fresh, fresh, lately, undecided},
		{"after a crash in its trial", fresh, old, lately, undecided},
		{"long after that", fresh, old, longAgo, untried},
		{"an old pod that starts in the trial", old, fresh, lately, undecided},
		{"an old pod that starts after a failed trial", old, old, lately, proven},
		{"the fix of a failed revision", "agent@hopwise-6c4b8d9f77-z9z9z/1/eeeee", old, lately, untried},
	} {
		if got := revisionOrderOf(c.identity, c.holder, c.trial, "", now); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
	if got := revisionOrderOf(fresh, fresh, "", "5d8f7c6b9d", now); got != undecided {
		t.Errorf("a new revision that was elected needs no trial: got %d", got)
	}
}
