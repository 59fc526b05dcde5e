package faults

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// scenario is a catalog, and what a fresh install of each of its versions looks like.
type scenario struct {
	write     func(*h.World)
	resources []string

	mu    sync.Mutex
	fresh map[string]string
}

// picture shows every object of the scenario's resources that is not the user's, without what the server adds.
func (s *scenario) picture(w *h.World) string {
	var objects []unstructured.Unstructured
	for _, resource := range s.resources {
		if resource == h.CRDs {
			objects = append(objects, *w.Get(h.CRDs, h.WidgetCRD))
		} else {
			objects = append(objects, w.List(resource)...)
		}
	}
	var text strings.Builder
	for _, u := range slices.DeleteFunc(objects, func(u unstructured.Unstructured) bool {
		return strings.HasPrefix(u.GetName(), "user-") || u.GetName() == "kube-root-ca.crt"
	}) {
		annotations := u.GetAnnotations()
		delete(annotations, "deployment.kubernetes.io/revision")
		delete(u.Object, "status")
		u.Object["metadata"] = map[string]any{"name": u.GetName(), "labels": u.GetLabels(), "annotations": annotations}
		data, err := yaml.Marshal(u.Object)
		w.Must(err)
		text.WriteString("---\n" + strings.ReplaceAll(string(data), w.NS, "NS"))
	}
	return text.String()
}

func (s *scenario) equalsFreshInstall(w *h.World, version string) {
	w.T.Helper()
	got := s.picture(w)
	want := s.freshInstall(w, version)
	if got != want {
		w.T.Fatalf("the cluster has\n%s\nbut a fresh install of %s has\n%s", got, version, want)
	}
}

func (s *scenario) freshInstall(beside *h.World, version string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fresh[version] == "" {
		w := h.Sharing(beside.T, beside.Sandbox)
		s.write(w)
		w.Want("shop: {version: " + version + "}")
		w.Apply(0)
		if s.fresh == nil {
			s.fresh = map[string]string{}
		}
		s.fresh[version] = s.picture(w)
	}
	return s.fresh[version]
}
