package reaction

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func resource(t *testing.T, generation, version int, status string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	text := fmt.Sprintf("{kind: A, metadata: {uid: a, generation: %d, resourceVersion: '%d'}, status: {%s}}", generation, version, status)
	if err := yaml.Unmarshal([]byte(text), u); err != nil {
		t.Fatal(err)
	}
	return u
}

const running = "phase: Running, checkedAt: '2026-01-01T00:00:00Z'"

func TestStatusReacted(t *testing.T) {
	before := resource(t, 1, 10, running)
	written := resource(t, 2, 11, running)
	baseline := Before(before, "").After(before, written)
	labelled := resource(t, 2, 12, running)
	labelled.SetLabels(map[string]string{"a": "b"})
	for name, c := range map[string]struct {
		now  *unstructured.Unstructured
		want bool
	}{
		"nothing":        {written, false},
		"a heartbeat":    {resource(t, 2, 12, "phase: Running, checkedAt: '2026-01-01T00:01:00Z'"), false},
		"a label":        {labelled, false},
		"another phase":  {resource(t, 2, 12, "phase: Upgrading"), true},
		"there and back": {resource(t, 2, 13, running), true},
	} {
		if got := baseline.StatusReacted(c.now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestBaselineIsTheStatusAtTheWrite(t *testing.T) {
	marked := resource(t, 1, 10, "phase: Creating")
	before := resource(t, 1, 11, running)
	written := resource(t, 2, 12, running)
	if Before(marked, "").After(before, written).StatusReacted(written) {
		t.Error("a change before the write counts")
	}
	if Before(marked, "").After(before, before) != nil {
		t.Error("a write that leaves the spec as it was is awaited")
	}
	reacted := resource(t, 2, 13, "phase: Upgrading")
	if !Before(before, "").After(reacted, reacted).StatusReacted(reacted) {
		t.Error("a write that is repeated after a kill hides the reaction to the first")
	}
}

func TestProgress(t *testing.T) {
	const status = "phase: %s, image: 'db:%d', bytesUsed: %d, lsn: '0/%[3]d', since: '2026-01-0%[3]dT00:00:00Z'"
	digest := func(phase string, tag, counter int) string {
		return Progress(resource(t, 1, 1, fmt.Sprintf(status, phase, tag, counter)))
	}
	first := digest("Running", 1, 1)
	if digest("Running", 1, 2) != first || digest("Running", 2, 1) == first || digest("Upgrading", 1, 1) == first {
		t.Error("the phase and the image must count, and nothing else")
	}
}
