package e2e

import (
	"testing"

	h "hopwise.dev/hopwise/test/harness"
)

func TestPreflightAsksForRightsThatOnlyTheEndsOfAHopNeed(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "actions: [{name: seed, when: [install], job: seed.yaml}]", h.ConfigMap("a", "1"))
	w.Write("releases/shop/1.0.0/seed.yaml", h.Job("seed", "succeeds")+"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: seed}}")
	w.Want("shop: {version: 1.0.0, serviceAccount: default/nobody}")
	w.Apply(1, "Blocked", "create namespaces in the whole cluster", "create, delete, get, patch secrets in the namespace $NS")
	w.WroteNothing()
}
