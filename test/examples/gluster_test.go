package examples

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	h "hopwise.dev/hopwise/test/internal/harness"
)

const nodes = "v1/nodes"

func gluster(s *scene) {
	newer := []string{"releases/gluster/10.4.0", "releases/gluster/10.5.0", "releases/gluster/11.1.0"}
	for _, release := range newer {
		s.Remove(release)
	}
	s.apply(0, "Ready at 9.6.0")
	s.createSamples()
	s.AwaitField("policy/v1/poddisruptionbudgets", "wiki/wiki", "status.currentHealthy", "2")
	pods := s.record(h.Pods, "gluster")
	users := s.record(h.Pods, "wiki")
	machines := s.record(nodes, "")

	// New releases are all that changes: the cluster follows latest.
	for _, release := range newer {
		s.Copy(filepath.Join(s.Example.Dir(), release), release)
	}
	s.Mark()
	glusterWaitsForHealing(s, pods).Wait().Want(0, "Ready at 11.1.0")
	s.Took("gluster", "install 9.6.0", "upgrade 10.5.0", "upgrade 11.1.0")

	hop := []string{"create jobs/snapshot", "patch statefulsets/gluster"}
	for i := range 3 {
		hop = append(hop, fmt.Sprintf("patch jobs/healed-gluster-%d", i), fmt.Sprintf("create pods/gluster-%d/eviction", i))
	}
	hop = slices.Concat(hop, []string{"patch daemonsets/gluster-csi-node"}, slices.Repeat([]string{"patch nodes/", "create pods/gluster-csi-node", "patch nodes/"}, 3))
	s.WroteInOrder(slices.Repeat(hop, 2)...)
	if s.Wrote("create pods/wiki-") < 4 || s.Wrote("create pods/cache-") > 0 || s.Wrote("delete") > s.Wrote("delete pods/hopwise-pull-") {
		s.T.Errorf("the pods with a volume, and no others, should be evicted in each hop: %q", s.Writes())
	}
	glusterReplacedSafely(s, pods.all(), users.all(), machines.all())
	for _, pod := range pods.now() {
		if image := h.Field(pod, "spec.containers.0.image"); pod.GetLabels()["app"] != "" && !strings.HasSuffix(image, "server:11.1") && !strings.HasSuffix(image, "csi-driver:1.2.0") {
			s.T.Errorf("%s still runs %s", pod.GetName(), image)
		}
	}
	glusterLeavesACordonedNode(s)
}

func glusterLeavesACordonedNode(s *scene) {
	s.Patch(nodes, "/node-2", "spec: {unschedulable: true}")
	s.Edit(s.clusterFile(), "version: latest", "version: latest\n    values: {csi: {tag: 1.2.0-r2}}")
	s.Mark()
	s.apply(3, "is deferred")
	s.Must(unless(s.Wrote("create pods/gluster-") == 2 && s.Wrote("patch nodes/node-2") == 0, "two drivers should be replaced: %q", s.Writes()))
	s.Patch(nodes, "/node-2", "spec: {unschedulable: null}")
	s.apply(0)
	s.WroteInOrder("patch nodes/node-2", "create pods/gluster-csi-node", "patch nodes/node-2")
}

// In the first hop, the second server's Job finds entries to heal, until the test ends it.
func glusterWaitsForHealing(s *scene, pods *history) *h.Process {
	s.Edit("releases/gluster/common/healed.yaml.tmpl", `{{ .Values.server.tag }}`,
		`{{ .Values.server.tag }}{{ if and (eq .From "9.6.0") (eq .Unit.metadata.name "gluster-1") }}-runs-forever{{ end }}`)
	upgrade := s.start()
	var healing string
	s.Eventually(func() error {
		for _, pod := range pods.now() {
			if strings.HasPrefix(pod.GetName(), "healed-gluster-1") && h.Field(pod, "status.phase") == "Running" {
				healing = pod.GetName()
			}
		}
		return unless(healing != "", "the second server's Job does not run:\n%s", upgrade.Output())
	})
	s.awaitMessage("healed-gluster-1")
	s.wroteExactly([]string{"create pods/"}, "create pods/gluster-0/eviction")
	s.Patch(h.Pods, "gluster/"+healing, "status: {phase: Succeeded}", "status")
	return upgrade
}

// glusterReplacedSafely looks at the moment when each of Gluster's pods was evicted.
func glusterReplacedSafely(s *scene, pods, users, machines timeline) {
	stopped := map[string]int{}
	for _, e := range pods.changes("metadata.deletionTimestamp") {
		app := e.old.GetLabels()["app"]
		node := h.Field(e.old, "spec.nodeName")
		// Evictions alone count: kwok deletes by name, and now and then hits a StatefulSet's new pod as well.
		if e.old.GetDeletionTimestamp() != nil || !strings.Contains(h.Field(e.new, "status.conditions"), "EvictionByEvictionAPI") {
			continue
		}
		stopped[app]++
		ready := named(pods.at(e.revision-1), func(u *unstructured.Unstructured) bool {
			return u.GetLabels()["app"] == app && u.GetDeletionTimestamp() == nil && h.Field(u, "status.containerStatuses.0.ready") == "true"
		})
		s.Must(unless(len(ready) == 3, "%s was stopped when only %q were ready", e.old.GetName(), ready))
		if app == "gluster-csi-node" {
			s.same("the cordoned nodes", named(machines.at(e.revision), cordoned), node)
			s.same("the users of volumes on "+node, named(users.at(e.revision), func(u *unstructured.Unstructured) bool {
				return u.GetLabels()["app"] == "wiki" && h.Field(u, "spec.nodeName") == node
			}))
		}
	}
	s.Must(unless(stopped["gluster-server"] == 6 && stopped["gluster-csi-node"] == 6, "the pods that were stopped: %v", stopped))
	s.same("the nodes left cordoned", named(machines.at(math.MaxInt), cordoned))
}

func cordoned(node *unstructured.Unstructured) bool {
	return h.Field(node, "spec.unschedulable") == "true"
}
