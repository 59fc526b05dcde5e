package expr

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// jobs is a Reader with some finished Jobs. It refuses every other kind.
type jobs struct{ count, reads int }

var errForbidden = errors.New("no such key in the keyring")

func (j *jobs) Get(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, error) {
	all, err := j.List(ctx, apiVersion, kind, namespace)
	if err != nil || name != "job-0" {
		return nil, err
	}
	return all[0], nil
}

func (j *jobs) List(_ context.Context, _, kind, _ string) ([]map[string]any, error) {
	j.reads++
	if kind != "Job" {
		return nil, errForbidden
	}
	var all []map[string]any
	for i := range j.count {
		all = append(all, map[string]any{
			"metadata": map[string]any{"name": fmt.Sprint("job-", i), "namespace": "shop"},
			"status":   map[string]any{"conditions": []any{map[string]any{"type": "Complete", "status": "True"}}},
		})
	}
	return all, nil
}

func sample() Vars {
	return Vars{
		Object:  map[string]any{"replicas": int64(3), "status": nil, "ports": []any{}},
		Values:  map[string]any{"replicas": 3.0, "ratio": 0.5, "sizes": []any{1.0}},
		Version: "2.0.0", From: "1.0.0", Now: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), Cluster: &jobs{count: 3},
	}
}

func TestEvalHolds(t *testing.T) {
	for _, source := range []string{
		"object.replicas == values.replicas && object.replicas > values.ratio && 1 < 1.5",
		"values.replicas + 1 == 4 && values.sizes[0] * 2 == 2",
		"version.startsWith('2.') && from.split('.')[0] == '1' && unit == null",
		"now - timestamp('2027-01-01T00:00:00Z') == duration('24h')",
		"object.?spec.?paused.orValue(true) && !has(object.status.ready)",
		"sets.contains([1, 2], [2]) && [2, 1].sort() == [1, 2]",
		"get('batch/v1', 'Job', 'shop', 'job-0').metadata.namespace == 'shop'",
		"get('batch/v1', 'Job', 'shop', 'gone') == null && get('batch/v1', 'Job', 'shop', '') == null",
		"list('batch/v1', 'Job', 'shop').all(j, !has(j.status.active)) && type([]) == list",
	} {
		if holds, err := Eval(t.Context(), source, sample()); !holds || err != nil {
			t.Errorf("%s: got %t, %v", source, holds, err)
		}
	}
}

func TestEvalFails(t *testing.T) {
	for _, c := range []struct {
		source, want string
		notYet       bool
	}{
		{"object.spec.paused", "spec", true},
		{"object.status.ready", "ready", true},
		{"object.status", "null", true},
		{"object.ports[0] == 1", "0", true},
		{"values.absent > 1", "absent", true},
		{"object.?spec.value() == 1", "none", true},
		{"get('batch/v1', 'Job', 'shop', 'gone').status.active == 1", "status", true},
		{"list('batch/v1', 'Job', '').all(j, j.status.active == 0)", "active", true},
		{"object.replicas", "not true or false", false},
		{"object.replicas + 'a' == 'b'", "no such overload", false},
		{"get('v1', 'Job', object.replicas, 'a') == null", "no such overload", false},
		{"object.spec.paused || list('v1', 'Secret', '').size() > 0", "reading v1 Secret", false},
	} {
		holds, err := Eval(t.Context(), c.source, sample())
		if holds || err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrNotYet) != c.notYet {
			t.Errorf("%s: got %t, %v", c.source, holds, err)
		}
	}
}

func TestReader(t *testing.T) {
	if _, err := Eval(t.Context(), "get('v1', 'Secret', 'a', 'b') == null", sample()); !errors.Is(err, errForbidden) {
		t.Errorf("the Reader's error is lost: %v", err)
	}
	if _, err := Eval(t.Context(), "get('v1', 'Secret', 'a', 'b') == null", Vars{}); err == nil || errors.Is(err, ErrNotYet) {
		t.Errorf("with no Reader: %v", err)
	}
	var group sync.WaitGroup
	for count := range 8 {
		group.Go(func() {
			reader := &jobs{count: count}
			holds, err := Eval(t.Context(), "[1, 2].all(i, list('batch/v1', 'Job', '').size() == values.n)", Vars{Cluster: reader, Values: map[string]any{"n": count}})
			if !holds || err != nil || reader.reads != 1 {
				t.Errorf("%d Jobs: got %t, %v, in %d reads", count, holds, err, reader.reads)
			}
		})
	}
	group.Wait()
}

const honest = `list('batch/v1', 'Job', '').filter(j, j.metadata.name.matches('^job-')).all(j,
	j.status.conditions.exists(c, c.type == 'Complete' && c.status == 'True'))`

func TestCostLimit(t *testing.T) {
	vars := Vars{Cluster: &jobs{count: 10_000}}
	if holds, err := Eval(t.Context(), honest, vars); !holds || err != nil {
		t.Errorf("one walk over 10,000 objects: got %t, %v", holds, err)
	}
	for _, source := range []string{
		"list('batch/v1', 'Job', '').all(a, list('batch/v1', 'Job', '').all(b, true))",
		"[dyn('ab')]" + strings.Repeat(".map(s, s + s)", 40) + ".size() > 0",
		"[[1]]" + strings.Repeat(".map(l, l + l)", 40) + ".exists(l, 2 in l)",
		"['ab']" + strings.Repeat(".map(s, s + s)", 40) + ".size() > 0",
	} {
		if _, err := Eval(t.Context(), source, vars); err == nil || !strings.Contains(err.Error(), "steps") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Eval(ctx, honest, Vars{Cluster: &jobs{count: 1000}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	for source, want := range map[string]string{
		" ": "empty", "objet.ready": "1:1: undeclared reference to 'objet'", "1 +": "Syntax error", "version": "string, not true or false",
		"list('v1', 'Pod').size() > 0": "list(apiVersion, kind, namespace)", strings.Repeat("1+", 20_000): "limit",
	} {
		if err := Check(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", source, err, want)
		}
	}
	if !Reads("has(object.status)", "object") || Reads("[1].all(object, object > 0)", "object") {
		t.Error("Reads must see object, but not a loop variable of that name")
	}
}

func BenchmarkWalk(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := Eval(b.Context(), honest, Vars{Cluster: &jobs{count: count}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
