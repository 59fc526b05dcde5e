package examples

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

// scene is a copy of an example, and a cluster to run it on.
type scene struct {
	*h.World
	Example
}

func newScene(t *testing.T, box *sandbox.Sandbox, folder string) *scene {
	s := &scene{h.In(t, box), All[slices.IndexFunc(All, func(e Example) bool { return e.Folder == folder })]}
	s.State = s.NS + "-state"
	s.Copy(s.Example.Dir(), ".")
	return s
}

func (s *scene) clusterFile() string { return "clusters/" + s.Cluster + ".yaml" }

func (s *scene) start() *h.Process { return s.Start("hopwise", "apply", "--cluster", s.Cluster) }

func (s *scene) apply(code int, texts ...string) h.Result {
	s.T.Helper()
	return s.start().Wait().Want(code, texts...)
}

// with edits a file for the length of a call.
func (s *scene) with(path, old, replacement string, call func()) {
	s.T.Helper()
	before := s.read(path)
	s.Edit(path, old, replacement)
	call()
	s.Write(path, before)
}

func (s *scene) read(path string) string {
	content, err := os.ReadFile(filepath.Join(s.World.Dir, path))
	s.Must(err)
	return string(content)
}

func (s *scene) replaceFolder(folder, pattern string) {
	files, err := filepath.Glob(pattern)
	s.Must(err)
	s.Remove(folder)
	for _, file := range files {
		content, err := os.ReadFile(file)
		s.Must(err)
		s.Write(filepath.Join(folder, filepath.Base(file)), string(content))
	}
}

func (s *scene) createSamples() { s.Kubectl("create", "--namespace=", "-f", s.Samples) }

// awaitMessage waits until the status has a text, in any phase.
func (s *scene) awaitMessage(text string) {
	s.T.Helper()
	s.Eventually(func() error {
		status := s.Status(s.Product)
		return unless(strings.Contains(status.Message, text), "no %q in: %s: %s", text, status.Phase, status.Message)
	})
}

// wroteExactly fails unless these were the only writes, since Mark, that start with one of the prefixes.
func (s *scene) wroteExactly(prefixes []string, want ...string) {
	s.T.Helper()
	s.same("the writes", slices.DeleteFunc(s.Writes(), func(write string) bool {
		return h.IsPull(write) || !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(write, p) })
	}), want...)
}

func (s *scene) same(what string, got []string, want ...string) {
	s.T.Helper()
	if !slices.Equal(got, want) {
		s.T.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// hold keeps an object from going, as a slow shutdown would, until release is called.
func (s *scene) hold(resource, name string) (release func()) {
	s.Patch(resource, name, "metadata: {finalizers: [example.com/slow]}")
	return func() { s.Patch(resource, name, "metadata: {finalizers: null}") }
}

// uids returns those of objects, sorted.
func uids(objects []*unstructured.Unstructured) (all []string) {
	for _, u := range objects {
		all = append(all, string(u.GetUID()))
	}
	slices.Sort(all)
	return all
}

func fields(u *unstructured.Unstructured, paths ...string) (values []string) {
	for _, path := range paths {
		values = append(values, h.Field(u, path))
	}
	return values
}
