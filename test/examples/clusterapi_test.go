package examples

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const (
	controlPlanes    = "controlplane.cluster.x-k8s.io/v1beta2/kubeadmcontrolplanes"
	pools            = "cluster.x-k8s.io/v1beta2/machinedeployments"
	machineSets      = "cluster.x-k8s.io/v1beta2/machinesets"
	machineTemplates = "infrastructure.cluster.x-k8s.io/v1beta2/dockermachinetemplates"

	planeTemplate = "spec.machineTemplate.spec.infrastructureRef.name"
	poolTemplate  = "spec.template.spec.infrastructureRef.name"
	poolVersion   = "spec.template.spec.version"
	movePlane     = "patch kubeadmcontrolplanes/"
	movePool      = "patch machinedeployments/"
	stable        = "streams/stable.yaml"
)

// template returns the name of the machine template that has an image.
func template(prefix, tag string) string {
	return fmt.Sprintf("%s-%.4x", prefix, sha256.Sum256([]byte(`{"customImage":"kindest/node:`+tag+`"}`)))
}

func rollingOut(u *unstructured.Unstructured) bool {
	return h.Field(u, "status.observedGeneration") != h.Field(u, "metadata.generation") || h.Field(u, "status.upToDateReplicas") != h.Field(u, "spec.replicas")
}

func clusterAPIBump(s *scene) {
	s.Cluster = "prod"
	s.Edit(stable, "soak: 2h", "soak: 1ms")
	s.apply(0, "Ready at 1.30.13")
	planes := s.record(controlPlanes, "prod")
	workers := s.record(pools, "prod")
	sets := s.record(machineSets, "prod")
	templates := s.record(machineTemplates, "prod")
	oldest := template("prod-worker", "v1.30.13")
	release := s.hold(machineSets, "prod/"+sets.now()[0].GetName())

	s.Mark()
	s.Edit(stable, "1.30.13", "1.34.0")
	s.apply(0, "Ready at 1.34.0")
	plane := []string{movePlane + "prod"}
	each := []string{movePool + "general", movePool + "batch", movePool + "gpu"}
	s.wroteExactly([]string{movePlane, movePool}, slices.Concat(plane, plane, plane, each, plane, each)...)
	s.same("the pools' versions", workers.all().changes(poolVersion).values(poolVersion),
		"general=v1.33.4", "batch=v1.33.4", "gpu=v1.33.4", "general=v1.34.0", "batch=v1.34.0", "gpu=v1.34.0")
	moves := planes.all().changes("spec")
	s.same("the control plane's versions", moves.values("spec.version"), "prod=v1.31.12", "prod=v1.32.8", "prod=v1.33.4", "prod=v1.34.0")
	for _, e := range moves {
		s.same("the control plane's template", fields(e.new, planeTemplate), template("prod-control-plane", h.Field(e.new, "spec.version")))
	}

	s.Get(machineTemplates, "prod/"+oldest)
	release()
	clusterAPIRebuild(s)
	s.Eventually(func() error { return unless(len(sets.now()) == 3, "old MachineSets remain") })
	s.apply(0)
	s.same("the templates that remain", named(templates.all().at(math.MaxInt), func(*unstructured.Unstructured) bool { return true }),
		template("prod-control-plane", "v1.34.0-r2"), template("prod-worker", "v1.34.0-r2"))
	clusterAPIMovedSafely(s, planes.all(), workers.all(), sets.all(), templates.all())
}

func clusterAPIRebuild(s *scene) {
	s.Mark()
	s.Edit("releases/workload/1.34.0/release.yaml", "v1.34.0", "v1.34.0-r2")
	s.with(stable, "soak: 1ms", "soak: 2h", func() {
		soaking := s.start()
		s.AwaitStatus("workload", api.PhaseWaiting, "1.34.0", "general", "soak", "2h")
		soaking.Signal(os.Interrupt)
	})
	s.wroteExactly([]string{movePlane, movePool}, movePlane+"prod", movePool+"general")
	s.apply(0, "Ready at 1.34.0")
	s.wroteExactly([]string{movePlane, movePool}, movePlane+"prod", movePool+"general", movePool+"batch", movePool+"gpu")
	s.Has(pools, "prod/gpu", poolTemplate, template("prod-worker", "v1.34.0-r2"))
}

func clusterAPIMovedSafely(s *scene, planes, workers, sets, templates timeline) {
	for _, e := range slices.Concat(planes.changes("spec"), workers.changes("spec")) {
		s.same("what was rolling out when "+e.new.GetName()+" changed",
			slices.Concat(named(planes.at(e.revision-1), rollingOut), named(workers.at(e.revision-1), rollingOut)))
		name := h.Field(e.new, planeTemplate) + h.Field(e.new, poolTemplate)
		s.Must(unless(templates.at(e.revision)[name] != nil, "%s named %s before it existed", e.new.GetName(), name))
	}
	s.same("the templates that were changed", templates.changes("spec").values("spec"))
	for _, e := range templates {
		if e.new == nil {
			s.same("the MachineSets of the pruned "+e.old.GetName(), named(sets.at(e.revision), func(u *unstructured.Unstructured) bool {
				return h.Field(u, poolTemplate) == e.old.GetName()
			}))
		}
	}
}

// Staging starts on the stable stream, and moves to beta and then alpha, with its pool gpu deferred.
func clusterAPIOptOut(s *scene) {
	s.Cluster = "staging"
	s.Edit("streams/beta.yaml", "soak: 30m", "soak: 1ms")
	s.Edit("streams/alpha.yaml", "soak: 5m", "soak: 1ms")
	s.with(s.clusterFile(), "beta", "stable", func() { s.apply(0, "Ready at 1.30.13") })

	s.Mark()
	s.apply(3, "Waiting at 1.33.4", "gpu is deferred")
	s.wroteExactly([]string{movePool}, movePool+"general")
	s.same("the pools", []string{s.runs("general"), s.runs("gpu")}, "v1.33.4 with 200 pods", "v1.30.13 with 110 pods")
	s.Get(machineTemplates, "staging/"+template("staging-worker", "v1.30.13"))
	s.Run("status").Want(0, "gpu", "1.30.13")

	s.Mark()
	s.Edit(s.clusterFile(), "beta", "alpha")
	s.apply(3, "Waiting at 1.33.4", "too far behind", "gpu is deferred")
	s.wroteExactly([]string{movePlane, movePool})

	s.Edit(s.clusterFile(), "defer: [gpu]", "")
	s.apply(0, "Ready at 1.34.0")
	s.wroteExactly([]string{movePlane, movePool}, movePool+"gpu", movePlane+"staging", movePool+"general", movePool+"gpu")
	s.same("the pools", []string{s.runs("general"), s.runs("gpu")}, "v1.34.0 with 250 pods", "v1.34.0 with 250 pods")
}

// runs returns the version and the configuration of a pool of staging.
func (s *scene) runs(name string) string {
	pool := s.Get(pools, "staging/"+name)
	join := s.Get("bootstrap.cluster.x-k8s.io/v1beta2/kubeadmconfigtemplates", "staging/"+h.Field(pool, "spec.template.spec.bootstrap.configRef.name"))
	return fmt.Sprintf("%s with %s pods", h.Field(pool, poolVersion), h.Field(join, "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs.0.value"))
}
