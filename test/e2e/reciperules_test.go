package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

// recipeCase is a path through a recipe's rules, with small releases in the place of the real ones.
type recipeCase struct {
	// path is the one from its first version to its last, and others are more releases, which it passes by.
	path, others string
	// manifests and charts are the files and folders that the recipe's components name.
	manifests, charts string
	// stored is the group of a CRD that each release has, for a storageVersion action to find.
	stored    string
	approvals string
	// troubles are resources, each of which fails a check.
	troubles []trouble
}

type trouble struct {
	apiVersion, kind, fields, message string
	// fixed, if set, has the fields with which it passes every check and wait.
	fixed string
}

const (
	notReady = "status: {conditions: [{type: Ready, status: 'False'}]}"
	isReady  = "status: {conditions: [{type: Ready, status: 'True'}]}"
)

var recipeCases = map[string]recipeCase{
	"cert-manager": {
		path: "1.13.5 1.13.6 1.14.7 1.15.5", others: "1.14.0", charts: ".",
		troubles: []trouble{{"cert-manager.io/v1", "ClusterIssuer", notReady, "ClusterIssuer is not Ready", isReady}},
	},
	"cloudnative-pg": {
		path: "1.28.4 1.29.2 1.30.0", manifests: "cnpg.yaml",
		troubles: []trouble{{"postgresql.cnpg.io/v1", "Cluster", "status: {phase: Failing over}", "must be healthy", "status: {phase: Cluster in healthy state}"}},
	},
	"crossplane": {
		path: "1.19.2 1.20.1 2.0.2", others: "1.20.0", charts: ".",
		troubles: []trouble{
			{"pkg.crossplane.io/v1", "Provider", "spec: {package: example.com/a/b}", "Provider is not Healthy",
				"spec: {package: example.com/a/b}, status: {conditions: [{type: Healthy, status: 'True'}]}"},
			{"pkg.crossplane.io/v1alpha1", "ControllerConfig", "spec: {}", "has no ControllerConfig", ""},
			{"apiextensions.crossplane.io/v1", "Composition", "spec: {mode: Resources}", "has the mode Resources", "spec: {mode: Pipeline}"},
			{"pkg.crossplane.io/v1", "Function", "spec: {package: 'contrib/function:v1.0.0'}", "no default registry", "spec: {package: example.com/a/b}"},
		},
	},
	"external-secrets": {
		path: "0.15.1 0.16.2 0.17.0", charts: ".", approvals: "0.17.0/manifests-at-v1",
		troubles: []trouble{{"external-secrets.io/v1", "SecretStore", notReady, "store is not Ready", isReady}},
	},
	"gateway-api": {
		path: "1.1.0 1.3.0", others: "1.2.1", manifests: "crds.yaml",
		troubles: []trouble{{"gateway.networking.k8s.io/v1beta1", "GatewayClass", "status: {conditions: [{type: Accepted, status: 'False'}]}",
			"rejected its GatewayClass", "status: {conditions: [{type: Accepted, status: 'True'}]}"}},
	},
	"istio": {path: "1.27.9 1.28.10 1.29.0", charts: "base istiod"},
	"karpenter": {
		path: "0.32.10 0.37.7 1.0.10 1.12.0", others: "0.36.9 1.0.5 1.8.4", charts: "karpenter karpenter-crd", stored: "karpenter.sh",
		approvals: "1.0.10/iam-v1, 1.12.0/manifests-at-v1, 1.12.0/open-reservations, " +
			"1.12.0/iam-instance-profiles, 1.12.0/iam-instance-status, 1.12.0/nodes-drift",
		troubles: []trouble{{"karpenter.sh/v1", "NodePool", "spec: {template: {spec: {nodeClassRef: {name: a}}}}", "a group and a kind",
			"spec: {template: {spec: {nodeClassRef: {name: a, group: b, kind: C}}}}, " + isReady}},
	},
	"longhorn": {
		path: "1.9.2 1.10.2 1.11.1 1.12.1", others: "1.11.0", manifests: "longhorn.yaml", stored: "longhorn.io",
		approvals: "1.10.2/backup, 1.11.1/backup, 1.12.1/backup",
		troubles: []trouble{
			{"longhorn.io/v1beta2", "Volume", "spec: {dataEngine: v2}, status: {robustness: faulted, state: detached}", "volume is faulted",
				"spec: {dataEngine: v1}, status: {robustness: healthy, currentImage: 'longhorn-engine:v1.12.99'}"},
			{"longhorn.io/v1beta2", "BackingImage", "status: {diskFileStatusMap: {disk: {state: failed}}}", "backing image has failed", ""},
			{"longhorn.io/v1beta2", "BackingImage", "spec: {dataEngine: v2}", "no V2 backing images",
				"spec: {dataEngine: v1}, status: {diskFileStatusMap: {disk: {state: ready}}}"},
		},
	},
	"rook": {
		path: "1.18.11 1.19.10 1.20.6", manifests: "crds.yaml common.yaml csi-operator.yaml operator.yaml",
		troubles: []trouble{{"ceph.rook.io/v1", "CephCluster", "status: {ceph: {health: HEALTH_WARN}, version: {version: 19.2.3-0}}", "must be HEALTH_OK",
			"status: {ceph: {health: HEALTH_OK}, version: {version: 19.2.3-0}}"}},
	},
	"strimzi": {
		path: "0.45.0 0.51.0 1.0.1", others: "0.48.0", manifests: "operator.yaml", stored: "kafka.strimzi.io", approvals: "1.0.1/converted",
		troubles: []trouble{{"kafka.strimzi.io/v1", "Kafka", notReady, "Kafka must be Ready",
			"status: {conditions: [{type: Ready, status: 'True'}], operatorLastSuccessfulVersion: 1.0.99}"}},
	},
}

func (c recipeCase) writeReleases(w *h.World, product string) {
	for _, version := range strings.Fields(c.path + " " + c.others) {
		dir := "releases/" + product + "/" + version + "/"
		files := strings.Fields(c.manifests)
		for _, chart := range strings.Fields(c.charts) {
			w.Write(dir+chart+"/Chart.yaml", "{apiVersion: v2, name: small, version: "+version+"}")
			files = append(files, chart+"/templates/objects.yaml")
		}
		for i, file := range files {
			objects := h.ConfigMap(fmt.Sprint(product, "-", i), version)
			if i == 0 && c.stored != "" {
				objects += "\n---\n" + strings.ReplaceAll(h.CRD("", "v1beta1", "v1beta2", "v1"), "$NS.example.com", c.stored)
			}
			w.Write(dir+file, objects)
		}
	}
}

// blocks wants the resource to keep a hop from starting, and then fixes or deletes it.
func (r trouble) blocks(w *h.World) {
	w.T.Helper()
	group, version, _ := strings.Cut(r.apiVersion, "/")
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(r.apiVersion, r.kind))
	plural := resource.Resource
	manifest := func(fields string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: trouble}, %s}", r.apiVersion, r.kind, fields)
	}
	w.Create(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %s.%s, annotations: {api-approved.kubernetes.io: unapproved}}, spec: {
  group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s},
  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural, group, r.kind, version), manifest(r.fields))
	w.Apply(1, r.message)
	w.Delete(r.apiVersion+"/"+plural, "trouble")
	if r.fixed != "" {
		w.Create(manifest(r.fixed))
	}
}

func TestEveryRecipe(t *testing.T) {
	t.Parallel()
	// The recipes name fixed groups and namespaces, but none that another one names.
	cluster, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	var listed []string
	for line := range strings.Lines(h.In(t, cluster).Run("recipe").Want(0, "Rook: the operator").Out) {
		listed = append(listed, strings.Fields(line)[0])
	}
	if tested := slices.Sorted(maps.Keys(recipeCases)); !slices.Equal(listed[1:], tested) {
		t.Fatalf("the recipes are %v, and there are cases for %v", listed[1:], tested)
	}
	for product, c := range recipeCases {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := h.In(t, cluster)
			w.State = w.NS + "-state"
			c.walk(w, product)
		})
	}
}

// walk takes the path on a cluster that has none of the product's kinds, and then one more hop, which the troubles block.
func (c recipeCase) walk(w *h.World, product string) {
	path := strings.Fields(c.path)
	want := func(version string) {
		w.Want(fmt.Sprintf("%s: {version: %s, approved: [%s]}", product, version, c.approvals))
	}
	want(path[0])
	w.Run("recipe", product).Want(0)
	c.writeReleases(w, product)
	w.Apply(0)
	want(path[len(path)-1])
	w.Run("lint").Want(0, " 0 errors")
	w.Apply(0)
	hops := []string{"install " + path[0]}
	for _, version := range path[1:] {
		hops = append(hops, "upgrade "+version)
	}
	w.Took(product, hops...)

	last := path[len(path)-1]
	next := last[:strings.LastIndex(last, ".")] + ".99" // A later patch, under the same rules.
	w.Copy(w.Dir+"/releases/"+product+"/"+last, "releases/"+product+"/"+next)
	c.approvals = strings.ReplaceAll(c.approvals, last, next)
	want(next)
	for _, trouble := range c.troubles {
		trouble.blocks(w)
	}
	w.Apply(0, "Ready at "+next)
}
