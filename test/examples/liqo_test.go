package examples

import (
	"os"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const (
	virtualNodes = "offloading.liqo.io/v1beta1/virtualnodes"
	kubeletImage = "spec.template." + h.Image
	oldKubelet   = "ghcr.io/liqotech/virtual-kubelet:v1.0.0"
	newKubelet   = "ghcr.io/liqotech/virtual-kubelet:v1.0.3"
	reachesParis = "metadata: {labels: {example.com/reaches: paris}}"
)

func tenant(peer string) string { return "liqo-tenant-" + peer }

func liqo(s *scene) {
	s.with(s.clusterFile(), "1.0.3", "1.0.0", func() { s.apply(0) })
	s.Edit("samples/peers.yaml", "--foreign-cluster-id=paris]", "--foreign-cluster-id=paris]\n          nodeSelector: {example.com/reaches: paris}")
	s.Patch(nodes, "/node-1", reachesParis)
	s.createSamples()
	s.AwaitField(h.Deployments, "offloaded/web", "status.availableReplicas", "3")
	kubelets := map[string]*history{}
	for _, peer := range []string{"milan", "paris", "turin"} {
		s.AwaitField(h.Deployments, tenant(peer)+"/vk-"+peer, "status.availableReplicas", "1")
		kubelets[peer] = s.record(h.Deployments, tenant(peer))
	}
	peers := s.record(virtualNodes, "")
	offloaded := s.record(h.Pods, "offloaded")
	nodesBefore := peers.now()
	podsBefore := offloaded.now()

	s.Mark()
	liqoStopsAtAFailure(s)
	s.apply(0, "Ready at 1.0.3")
	s.WroteInOrder("patch customresourcedefinitions/virtualnodes", "patch deployments/liqo-controller-manager",
		"patch virtualnodes/milan", "patch virtualnodes/paris", "patch virtualnodes/turin")
	s.wroteExactly([]string{"delete", "create", "update", "patch pods", "patch deployments/vk-"})

	changes := peers.all().changes(kubeletImage)
	s.same("the images", changes.values(kubeletImage), "milan="+newKubelet, "paris="+newKubelet, "turin="+newKubelet)
	for i, previous := range []string{"milan", "paris"} {
		d := kubelets[previous].all().at(changes[i+1].revision)["vk-"+previous]
		s.same(previous+"'s kubelet when the next one changed",
			fields(d, h.Image, "status.observedGeneration", "status.replicas", "status.updatedReplicas", "status.availableReplicas"), newKubelet, "2", "1", "1", "1")
	}
	for _, before := range nodesBefore {
		after := s.Get(virtualNodes, before.GetNamespace()+"/"+before.GetName())
		s.same("a VirtualNode, which only has a new image", fields(after, "spec", "metadata.uid", "metadata.labels", "metadata.annotations"),
			strings.Replace(h.Field(before, "spec"), oldKubelet, newKubelet, 1), string(before.GetUID()), "", "")
	}
	s.same("the offloaded pods", uids(offloaded.now()), uids(podsBefore)...)
}

// No node takes the second kubelet's new pod, so its old one runs on beside it.
func liqoStopsAtAFailure(s *scene) {
	s.Patch(nodes, "/node-1", "metadata: {labels: {example.com/reaches: null}}")
	first := s.start()
	s.AwaitField(h.Deployments, tenant("paris")+"/vk-paris", h.Image, newKubelet)
	first.Signal(os.Interrupt)
	s.with("releases/liqo/product.yaml", "kubeletTimeout: 5m", "kubeletTimeout: 1s", func() { s.apply(1, "liqo-tenant-paris/paris", "timed out") })
	s.AwaitStatus("liqo", api.PhaseFailed, "1.0.0")
	s.Has(virtualNodes, tenant("turin")+"/turin", kubeletImage, oldKubelet)
	s.Patch(nodes, "/node-1", reachesParis)
}
