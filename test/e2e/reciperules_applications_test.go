package e2e

import (
	"fmt"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

const (
	kubeVirtAvailable = "conditions: [{type: Available, status: 'True'}]"
	kubeVirtUpdated   = "status: {observedKubeVirtVersion: v1.9.99, " + kubeVirtAvailable + "}"
)

var applicationRecipeCases = map[string]recipeCase{
	"authentik": {
		path: "2025.4.0 2025.4.1 2025.6.4 2025.8.4 2025.10.3 2025.12.4 2026.2.3 2026.5.6 2026.8.0", others: "2025.12.0", charts: ".",
		approvals: approvalsOf("backup", "2025.4.1 2025.6.4 2025.8.4 2025.10.3 2025.12.4 2026.2.3 2026.5.6 2026.8.0") +
			"2025.6.4/postgresql-17, 2025.8.4/task-queue, 2025.12.4/unique-groups, 2026.8.0/trusted-proxies",
	},
	"cilium": {
		path: "1.18.3 1.18.12 1.19.6 1.20.0", others: "1.19.0", charts: ".",
		troubles: []trouble{
			{"cilium.io/v2alpha1", "CiliumBGPPeeringPolicy", "spec: {}", "has no CiliumBGPPeeringPolicy", ""},
			{"cilium.io/v2", "CiliumClusterwideNetworkPolicy", "specs: [{ingress: [{fromRequires: [{}]}]}]", "has no fromRequires",
				"specs: [{ingress: [{fromEndpoints: [{}]}]}]"},
			{"cilium.io/v2", "CiliumNetworkPolicy", "spec: {egress: [{toPorts: [{rules: {kafka: []}}]}]}", "has no kafka",
				"spec: {egress: [{toPorts: [{rules: {http: []}}, {}]}]}"},
		},
	},
	"elasticsearch": {
		path: "7.16.3 7.17.28 8.19.10 9.2.4", others: "8.0.0 8.18.8 9.0.8", charts: ".",
		approvals: approvalsOf("snapshot", "7.17.28 8.19.10 9.2.4") + "8.19.10/ready-for-8, 9.2.4/ready-for-9",
	},
	"gitlab": {
		path: "8.8.0 8.8.7 8.11.8 9.2.8 9.5.5 9.8.4 9.11.0 10.0.0", others: "8.9.8 9.0.6 9.8.0 9.9.3", charts: ".",
		approvals: approvalsOf("backup background-migrations", "8.8.7 8.11.8 9.2.8 9.5.5 9.8.4 9.11.0 10.0.0") +
			"9.2.8/prepare-18, 10.0.0/prepare-19",
	},
	"harbor": {
		path: "1.12.6 1.14.3 1.16.4 1.19.1", others: "1.13.5 1.15.2 1.17.4 1.18.4", charts: ".",
		approvals: approvalsOf("backup", "1.14.3 1.16.4 1.19.1"),
	},
	"kubevirt": {
		// The walk ends with a hop to the patch 99, and KubeVirt skips no patch.
		path: "1.7.2 1.7.3 1.7.4 1.8.4 1.9.98", others: "1.8.3", manifests: "kubevirt-operator.yaml",
		troubles: []trouble{
			{"kubevirt.io/v1", "KubeVirt", "spec: {imageTag: v1.9.99}, " + kubeVirtUpdated, "pins a version", ""},
			{"kubevirt.io/v1", "KubeVirt", "status: {observedKubeVirtVersion: v1.8.4, " + kubeVirtAvailable + "}", "must be Available", ""},
			{"kubevirt.io/v1", "KubeVirt", "status: {observedKubeVirtVersion: v1.9.98}", "must be Available", kubeVirtUpdated},
		},
	},
}

// approvalsOf lists the ID of each name at each version, with a comma after each.
func approvalsOf(names, versions string) (list string) {
	for version := range strings.FieldsSeq(versions) {
		for name := range strings.FieldsSeq(names) {
			list += version + "/" + name + ", "
		}
	}
	return list
}

// oneHop is a product that has its recipe, and is installed at the start of one hop.
type oneHop struct {
	*h.World
	product, to string
}

func startOneHop(w *h.World, product, from, to string) oneHop {
	c := applicationRecipeCases[product]
	c.path = from + " " + to
	c.others = ""
	w.Want(fmt.Sprintf("%s: {version: %s, namespace: $NS}", product, from))
	w.Run("recipe", product).Want(0)
	c.writeReleases(w, product)
	w.Apply(0)
	return oneHop{w, product, to}
}

// ask asks for the hop, with these values and the approvals of these names.
func (o oneHop) ask(values, approved string) {
	o.Want(fmt.Sprintf("%s: {version: %s, namespace: $NS, values: {%s}, approved: [%s]}",
		o.product, o.to, values, approvalsOf(approved, o.to)))
}

// serve adds a kind whose objects take any fields.
func (o oneHop) serve(group, kind, annotations string) {
	plural := strings.ToLower(kind) + "s" // As Create guesses it.
	o.Create(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %s.%s, annotations: {%s}}, spec: {group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[4]s},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural, group, annotations, kind))
}

// TestRecipeGates has the rules that TestEveryRecipe cannot fail: those that read values, and those that hold a hop open.
func TestRecipeGates(t *testing.T) {
	t.Parallel()
	// The recipes name fixed groups, and Cilium's preflight has a fixed name, so the cases take turns on their own cluster.
	cluster, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	start := func(t *testing.T, product, from, to string) oneHop {
		w := h.In(t, cluster)
		w.State = w.NS + "-state"
		return startOneHop(w, product, from, to)
	}

	for _, c := range []struct{ product, from, to, approved, refused, message, taken string }{
		{"authentik", "2026.2.3", "2026.5.6", "backup", "global: {image: {tag: 2026.2.3}}", "pins another", "global: {image: {tag: 2026.5.7}}"},
		{"authentik", "2026.2.3", "2026.5.6", "backup", "worker: {image: {digest: 'sha256:1'}}", "pins another", "worker: {image: {tag: ''}}"},
		{"cilium", "1.17.18", "1.18.12", "", "image: {tag: v1.17.18}", "pins another", "image: {tag: v1.18.11}"},
		{"cilium", "1.18.12", "1.19.6", "", "clustermesh: {useAPIServer: true}", "In a Cluster Mesh",
			"clustermesh: {useAPIServer: true, policyDefaultLocalCluster: false}"},
		{"elasticsearch", "9.1.10", "9.2.4", "snapshot", "image: 'mirror/es:9.1.10'", "pins another", "image: 'mirror/es:9.2.4'"},
		{"gitlab", "9.5.5", "9.8.4", "backup background-migrations", "global: {gitlabVersion: 18.5.5}", "pins another", "global: {gitlabVersion: 18.8.3}"},
		{"gitlab", "9.5.5", "9.8.4", "backup background-migrations", "gitlab: {migrations: {enabled: false}}", "would not migrate", ""},
		{"harbor", "1.18.4", "1.19.1", "backup", "core: {image: {tag: v2.14.4}}", "pins another", "core: {image: {tag: v2.15.0}}"},
	} {
		t.Run(c.product+" refuses "+c.refused, func(t *testing.T) {
			o := start(t, c.product, c.from, c.to)
			o.ask(c.refused, c.approved)
			o.Apply(1, c.message)
			o.ask(c.taken, c.approved)
			o.Apply(0, "Ready at "+c.to)
		})
	}

	t.Run("cilium needs a new Gateway API", func(t *testing.T) {
		o := start(t, "cilium", "1.19.6", "1.20.0")
		install := func(version string) {
			o.serve("gateway.networking.k8s.io", "Gateway",
				"api-approved.kubernetes.io: unapproved, gateway.networking.k8s.io/bundle-version: "+version)
		}
		o.ask("gatewayAPI: {enabled: true}", "")
		install("v1.6.0")
		o.Apply(1, "needs Gateway API 1.6.1")
		install("v1.6.1")
		o.Apply(0, "Ready at 1.20.0")
	})

	t.Run("gitlab stays in the hop until its background migrations end", func(t *testing.T) {
		o := start(t, "gitlab", "9.5.5", "9.8.4")
		o.ask("", "backup")
		o.Apply(3, "Waiting at 9.5.5", "9.8.4/background-migrations")
	})

	t.Run("elasticsearch waits for its own cluster", func(t *testing.T) {
		o := start(t, "elasticsearch", "9.1.10", "9.2.4")
		o.serve("elasticsearch.k8s.elastic.co", "Elasticsearch", "")
		report := func(installation, health, version string) {
			o.Create(fmt.Sprintf(`{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch,
  metadata: {name: %s, labels: {hopwise.dev/installation: %[1]s}}, spec: {version: %[3]s},
  status: {phase: Ready, health: %[2]s, version: %[3]s}}`, installation, health, version))
		}
		report("other", "red", "8.0.0")
		report("elasticsearch", "yellow", "9.1.10")
		o.ask("", "snapshot")
		apply := o.Start("hopwise", "apply")
		apply.Await("action green: waiting")
		report("elasticsearch", "green", "9.1.10")
		apply.Await("action nodes-updated: waiting")
		report("elasticsearch", "green", "9.2.4")
		apply.Wait().Want(0, "Ready at 9.2.4")
	})

	t.Run("kubevirt skips no patch", func(t *testing.T) {
		o := start(t, "kubevirt", "1.9.0", "1.9.2")
		o.ask("", "")
		o.Apply(1, "skipping a patch release")
	})

	t.Run("kubevirt waits for the observed version", func(t *testing.T) {
		o := start(t, "kubevirt", "1.8.4", "1.9.0")
		o.serve("kubevirt.io", "KubeVirt", "")
		report := func(version string) {
			o.Create("{apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt}, " +
				"status: {observedKubeVirtVersion: " + version + ", " + kubeVirtAvailable + "}}")
		}
		report("v1.8.4")
		o.ask("", "")
		apply := o.Start("hopwise", "apply")
		apply.Await("action kubevirt-updated: waiting")
		report("v1.9.0")
		apply.Wait().Want(0, "Ready at 1.9.0")
	})

	// This one is last, as its failed hop keeps the preflight's objects.
	t.Run("cilium stops at a failed preflight", func(t *testing.T) {
		o := start(t, "cilium", "1.19.6", "1.20.0")
		o.ask("image: {repository: example.com/fails}", "")
		o.Apply(1, "Failed at 1.19.6", "action preflight")
	})
}
