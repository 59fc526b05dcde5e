package examples

import (
	"strings"

	h "hopwise.dev/hopwise/test/internal/harness"
)

const (
	instances        = "kudo.dev/v1beta1/instances"
	operatorVersions = "kudo.dev/v1beta1/operatorversions"
	statefulSets     = "apps/v1/statefulsets"
	kudoManager      = "kudo-system/kudo-controller-manager"
	kudoWebhook      = "mutatingwebhookconfigurations/kudo-manager-instance-admission-webhook-config"
	kudoRelease      = "releases/kudo/0.19.0/release.yaml"
)

func kudo(s *scene) {
	s.with(s.clusterFile(), "0.19.0", "0.17.0", func() { s.apply(0) })
	s.createSamples()
	s.Mark()
	kudoRefusesBeforeWriting(s)
	kudoUpgrades(s)

	s.Mark()
	s.with(s.clusterFile(), "0.19.0", "0.18.0", func() { s.apply(1, "Blocked at 0.19.0", "downgradeTo") })
	s.WroteNothing()

	if plan := s.Run("plan", "--from", "0.18.0").Want(0, "save-dependencies").Out; strings.Contains(plan, "qualify-operator") {
		s.T.Errorf("from 0.18.0, its own migration would run again:\n%s", plan)
	}
	s.Run("plan", "--from", "0.16.0").Want(0, "2 hops", "require-kubernetes-version")
}

func kudoRefusesBeforeWriting(s *scene) {
	s.Patch(instances, "streaming/orders", "spec: {planExecution: {planName: backup}}")
	s.apply(1, "Blocked at 0.17.0", "no-plan-running", "Wait until every Instance has finished its plan.")
	s.Patch(instances, "streaming/orders", "spec: {planExecution: null}")
	s.with("releases/kudo/product.yaml", "'certificates.cert-manager.io'", "'absent.cert-manager.io'", func() { s.apply(1, "Install cert-manager") })
	s.with(kudoRelease, "{dependencies: null}", "{dependencies: null, parameters: 7}", func() { s.apply(1, "Blocked at 0.17.0", "save-dependencies", "spec.parameters") })
	s.with("releases/kudo/product.yaml", `">=0.1"`, `">=99"`, func() { s.apply(1, "Blocked at 0.17.0", ">=99") })
	s.WroteNothing()
}

func kudoUpgrades(s *scene) {
	before := s.Get(h.CRDs, "/instances.kudo.dev").GetUID()
	release := s.hold(h.Pods, kudoManager+"-0")
	upgrade := s.start()
	s.awaitMessage("action stop-manager: StatefulSet kudo-system/kudo-controller-manager")
	s.wroteExactly([]string{""}, "patch statefulsets/kudo-controller-manager")
	release()
	upgrade.Wait().Want(0, "Ready at 0.19.0")

	s.WroteInOrder("patch statefulsets/kudo-controller-manager", "delete "+kudoWebhook,
		"patch operatorversions/kafka-1.3.1", "patch instances/orders",
		"patch customresourcedefinitions/", "patch customresourcedefinitions/",
		"patch operatorversions/kafka-1.3.1", "patch statefulsets/kudo-controller-manager", "patch "+kudoWebhook)
	s.wroteExactly([]string{"patch operator", "patch instances", "delete"},
		"delete "+kudoWebhook, "patch operatorversions/kafka-1.3.1", "patch instances/orders", "patch operatorversions/kafka-1.3.1")
	s.Took("kudo", "install 0.17.0", "upgrade 0.19.0")
	s.Has(h.CRDs, "/instances.kudo.dev", "metadata.uid", string(before))
	s.Has(operatorVersions, "streaming/kafka-1.3.1", "spec", "map[appVersion:2.5.0 operator:map[kind:Operator name:kafka] version:1.3.1]")
	s.same("the Instance", fields(s.Get(instances, "streaming/orders"), "metadata.annotations", "spec.dependencies"), "map[kudo.dev/dependencies:zookeeper]", "")
	s.same("the manager", fields(s.Get(statefulSets, kudoManager), h.Image, "status.readyReplicas"), "kudobuilder/controller:v0.19.0", "1")
}
