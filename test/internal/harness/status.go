package harness

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/api"
)

// Installations is the resource of Hopwise's own.
const Installations = api.APIVersion + "/installations"

// Status returns an Installation's, which is empty if there is none.
func (w *World) Status(name string) api.InstallationStatus {
	w.T.Helper()
	var installation api.Installation
	if u := w.Find(Installations, w.State+"/"+name); u != nil {
		w.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &installation))
	}
	return installation.Status
}

// AwaitStatus waits for a phase at a version, with each text in the message.
func (w *World) AwaitStatus(name string, phase api.Phase, version string, texts ...string) api.InstallationStatus {
	w.T.Helper()
	var s api.InstallationStatus
	w.Eventually(func() error {
		s = w.Status(name)
		lacks := func(text string) bool { return !strings.Contains(s.Message, w.Expand(text)) }
		if s.Phase != phase || s.Version != version || slices.ContainsFunc(texts, lacks) {
			return fmt.Errorf("%s is %s at %q: %s\nwant %s at %q, with %q", name, s.Phase, s.Version, s.Message, phase, version, texts)
		}
		return nil
	})
	return s
}

// Took fails the test unless the hops that were done are these, such as "install 1.0.0" and "upgrade 2.0.0".
func (w *World) Took(name string, want ...string) {
	w.T.Helper()
	var done []string
	for _, entry := range w.Status(name).History {
		if entry.Result == "Done" {
			done = append(done, strings.TrimSpace(entry.Kind+" "+entry.To))
		}
	}
	if !slices.Equal(done, want) {
		w.T.Fatalf("%s took %q, want %q", name, done, want)
	}
}

// FreeLease stands in for the 15 s in which a killed process's lease runs out.
func (w *World) FreeLease() {
	w.T.Helper()
	if w.Find("coordination.k8s.io/v1/leases", w.State+"/hopwise") != nil {
		w.Delete("coordination.k8s.io/v1/leases", w.State+"/hopwise")
	}
}
