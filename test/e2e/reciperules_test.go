package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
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

// standInCRD returns a CRD for a product's kind that takes any fields, and the kind's resource.
func standInCRD(apiVersion, kind string) (crd, resource string) {
	group, version, _ := strings.Cut(apiVersion, "/")
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	crd = fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %s.%s, annotations: {api-approved.kubernetes.io: unapproved}}, spec: {
  group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s},
  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural.Resource, group, kind, version)
	return crd, apiVersion + "/" + plural.Resource
}

// blocks wants the resource to keep a hop from starting, and then fixes or deletes it.
func (r trouble) blocks(w *h.World) {
	w.T.Helper()
	manifest := func(fields string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: trouble}, %s}", r.apiVersion, r.kind, fields)
	}
	crd, resource := standInCRD(r.apiVersion, r.kind)
	w.Create(crd, manifest(r.fields))
	w.Apply(1, r.message)
	w.Delete(resource, "trouble")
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
	cases := maps.Clone(recipeCases)
	maps.Copy(cases, applicationRecipeCases)
	if tested := slices.Sorted(maps.Keys(cases)); !slices.Equal(listed[1:], tested) {
		t.Fatalf("the recipes are %v, and there are cases for %v", listed[1:], tested)
	}
	for product, c := range cases {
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

// startSmall installs the first of some small releases under the recipe's rules, in the world's own namespace.
// It returns a function that sets the entry's version and further fields.
func startSmall(w *h.World, product string, c recipeCase) (want func(version, fields string)) {
	w.T.Helper()
	want = func(version, fields string) {
		w.Want(fmt.Sprintf("%s: {version: %s, namespace: $NS, approved: [%s], %s}", product, version, c.approvals, fields))
	}
	want(strings.Fields(c.path)[0], "")
	w.Run("recipe", product).Want(0)
	c.writeReleases(w, product)
	w.Apply(0)
	return want
}

// TestRulesOfOneHop has the rules that TestEveryRecipe does not meet, since they read values or Kubernetes' own kinds,
// or end before its last hop.
func TestRulesOfOneHop(t *testing.T) {
	t.Parallel()
	cluster, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	// The checks read all namespaces, so the cases take turns.
	for name, play := range map[string]func(*h.World){
		"cert-manager's flag for Gateway API": certManagerNeedsTheGatewayFlag,
		"cert-manager's token role":           certManagerNeedsATokenRole,
		"CloudNativePG's settings":            cloudNativePGReadsItsSecretFirst,
		"External Secrets' removals":          externalSecretsStopsAtWhatIsRemoved,
		"istiod after its base":               istiodWaitsForItsBase,
		"Karpenter's CRDs":                    karpenterCRDsWaitForTheController,
		"Karpenter's old annotations":         karpenterStopsAtOldAnnotations,
		"Rook's old drivers":                  rookStopsAtItsOldDrivers,
		"Strimzi's watched namespace":         strimziKeepsItsEntityOperator,
	} {
		t.Run(name, func(t *testing.T) {
			w := h.In(t, cluster)
			w.State = w.NS + "-state"
			play(w)
		})
	}
}

func certManagerNeedsTheGatewayFlag(w *h.World) {
	want := startSmall(w, "cert-manager", recipeCase{path: "1.14.7 1.15.5", charts: "."})
	for _, values := range []string{
		"featureGates: ExperimentalGatewayAPISupport=true",
		"extraArgs: [--feature-gates=ExperimentalGatewayAPISupport=true]",
		"config: {featureGates: {ExperimentalGatewayAPISupport: true}}",
	} {
		want("1.15.5", "values: {"+values+"}")
		w.Apply(1, "Add --enable-gateway-api")
	}
	want("1.15.5", "values: {featureGates: ExperimentalGatewayAPISupport=true}, "+
		"valuesFor: [{versions: '>=1.15', values: {extraArgs: [--enable-gateway-api]}}]")
	w.Apply(0, "Ready at 1.15.5")
}

func certManagerNeedsATokenRole(w *h.World) {
	want := startSmall(w, "cert-manager", recipeCase{path: "1.20.3 1.21.1", charts: "."})
	role := func(metadata string) string {
		return `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {` + metadata + `},
  rules: [{apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [certs], verbs: [create]}]}`
	}
	crd, _ := standInCRD("cert-manager.io/v1", "Issuer")
	w.Create(crd, role("name: certs-tokenrequest, labels: {app.kubernetes.io/component: controller}"),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: no-rules}}`)
	want("1.21.1", "")
	for _, spec := range []string{
		"vault: {auth: {kubernetes: {serviceAccountRef: {name: certs}}}}",
		"acme: {solvers: [{http01: {}}, {dns01: {route53: {auth: {kubernetes: {serviceAccountRef: {name: certs}}}}}}]}",
	} {
		w.Create("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: issuer}, spec: {" + spec + "}}")
		w.Apply(1, "can no longer make tokens")
	}
	w.Create(role("name: own"))
	w.Apply(0, "Ready at 1.21.1")
}

func cloudNativePGReadsItsSecretFirst(w *h.World) {
	want := startSmall(w, "cloudnative-pg", recipeCase{path: "1.29.1 1.29.2 1.30.0", manifests: "cnpg.yaml"})
	settings := func(kind, field, inPlace string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {name: cnpg-controller-manager-config},
  %s: {ENABLE_INSTANCE_MANAGER_INPLACE_UPDATES: %q}}`, kind, field, inPlace)
	}
	w.Create(settings("ConfigMap", "data", "true"),
		`{apiVersion: v1, kind: Pod, metadata: {name: db-1, namespace: default, labels: {cnpg.io/podRole: instance}}, spec: {
  initContainers: [{name: bootstrap-controller, image: "cloudnative-pg:1.29.1"}], containers: [{name: postgres, image: "postgres:18"}]}}`)
	want("1.29.2", "")
	w.Apply(0, "Ready at 1.29.2")

	const secret = "not-for-output"
	w.Create(settings("Secret", "stringData", secret))
	want("1.30.0", "")
	upgrade := w.Start("hopwise", "apply")
	status := w.AwaitStatus("cloudnative-pg", api.PhaseWaiting, "1.29.2", "instances-updated")
	w.Create(settings("Secret", "stringData", "true"))
	shown := fmt.Sprint(status, upgrade.Wait().Want(0, "Ready at 1.30.0"))
	if strings.Contains(shown, secret) || strings.Contains(shown, base64.StdEncoding.EncodeToString([]byte(secret))) {
		w.T.Errorf("the Secret's value is shown:\n%s", shown)
	}
}

func externalSecretsStopsAtWhatIsRemoved(w *h.World) {
	want := startSmall(w, "external-secrets", recipeCase{path: "1.1.1 1.2.1 1.3.2 2.0.1", charts: "."})
	want("2.0.1", "")
	crd, stores := standInCRD("external-secrets.io/v1", "SecretStore")
	w.Create(crd, "{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: old}, spec: {provider: {alibaba: {regionID: a}}}}")
	trouble{"external-secrets.io/v1", "ExternalSecret", "spec: {target: {template: {data: {key: '{{ getSecretKey }}'}}}}",
		"calls getSecretKey", "spec: {target: {template: {data: {key: '{{ .key }}'}}}}"}.blocks(w)
	w.Apply(1, "no provider for Alibaba")
	w.Delete(stores, "old")
	w.Apply(0, "Ready at 2.0.1")
}

func istiodWaitsForItsBase(w *h.World) {
	recipeCase{path: "1.28.10 1.29.6"}.askForLastChart(w, "istio", "istiod")
	crd, _ := standInCRD("networking.istio.io/v1", "VirtualService")
	w.Create(crd)
	label := func(version string) {
		w.Kubectl("label", "--overwrite", "crd", "virtualservices.networking.istio.io", "app.kubernetes.io/version="+version)
	}
	label("1.28.10")
	upgrade := w.Start("hopwise", "apply")
	w.AwaitStatus("istiod", api.PhaseWaiting, "1.28.10", "base-first")
	label("1.29.0")
	upgrade.Wait().Want(0, "Ready at 1.29.6")
}

func karpenterCRDsWaitForTheController(w *h.World) {
	c := recipeCase{path: "1.0.14 1.14.1", stored: "karpenter.k8s.aws", approvals: "1.14.1/manifests-at-v1"}
	c.askForLastChart(w, "karpenter", "karpenter-crd")
	w.Create(h.With(h.Deployment("controller", "karpenter:1"),
		"labels: {app.kubernetes.io/name: karpenter, app.kubernetes.io/version: 0.37.7}"))
	upgrade := w.Start("hopwise", "apply")
	w.AwaitStatus("karpenter-crd", api.PhaseWaiting, "1.0.14", "controller-at-v1")
	w.Patch(h.Deployments, "controller", "metadata: {labels: {app.kubernetes.io/version: 1.0.14}}")
	upgrade.Wait().Want(0, "Ready at 1.14.1")
}

func karpenterStopsAtOldAnnotations(w *h.World) {
	c := recipeCase{path: "0.37.7 1.0.10", charts: "karpenter karpenter-crd", approvals: "1.0.10/iam-v1"}
	startSmall(w, "karpenter", c)("1.0.10", "")
	const message = "ignores do-not-evict and do-not-consolidate"
	w.Create(`{apiVersion: v1, kind: Pod, metadata: {name: batch, namespace: default, annotations: {karpenter.sh/do-not-evict: "true"}},
  spec: {containers: [{name: batch, image: "batch:1"}]}}`)
	w.Apply(1, message)
	w.Kubectl("annotate", "pod", "batch", "-n", "default", "karpenter.sh/do-not-disrupt=true")
	w.Kubectl("annotate", "node", "node-1", "karpenter.sh/do-not-consolidate=true")
	w.Apply(1, message)
	w.Kubectl("annotate", "node", "node-1", "karpenter.sh/do-not-disrupt=true")
	w.Apply(0, "Ready at 1.0.10")
}

func rookStopsAtItsOldDrivers(w *h.World) {
	c := recipeCase{path: "1.19.10 1.20.6", manifests: recipeCases["rook"].manifests}
	startSmall(w, "rook", c)("1.20.6", "")
	driver := func(namespace string) string {
		return `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: csi-rbdplugin, namespace: ` + namespace + `}, spec: {
  selector: {matchLabels: {app: csi}}, template: {metadata: {labels: {app: csi}}, spec: {containers: [{name: csi, image: "csi:1"}]}}}}`
	}
	// The one in default is not Rook's.
	w.Create(h.Deployment("rook-ceph-operator", "rook:1"), driver("$NS"), driver("default"))
	w.Apply(1, "old CSI drivers still run")
	w.Delete("apps/v1/daemonsets", "csi-rbdplugin")
	w.Apply(0, "Ready at 1.20.6")
}

func strimziKeepsItsEntityOperator(w *h.World) {
	startSmall(w, "strimzi", recipeCase{path: "1.0.0 1.2.0", manifests: "operator.yaml"})("1.2.0", "")
	crd, _ := standInCRD("kafka.strimzi.io/v1", "Kafka")
	w.Create(crd, h.Deployment("operator", "strimzi:1"), `{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: events},
  spec: {entityOperator: {topicOperator: {}, userOperator: {watchedNamespace: apps}}},
  status: {conditions: [{type: Ready, status: "True"}], operatorLastSuccessfulVersion: 1.2.0}}`)
	w.Apply(1, "watches another namespace")
	w.Kubectl("set", "env", "deployment/operator", "STRIMZI_ENTITY_OPERATOR_WATCHED_NAMESPACE_ENABLED=true")
	w.Apply(0, "Ready at 1.2.0")
}

func TestCertManagerKeepsTheMeaningOfItsValues(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		values string
		// fresh and imported say whether the CRDs are on, if the recipe came before the chart or after it.
		fresh, imported bool
	}{
		{"", true, false},
		{"installCRDs: true", true, true},
		{"installCRDs: false", false, false},
		{"crds: {enabled: true}", true, true},
		{"crds: {enabled: false}", false, false},
		{"crds: {keep: false}", true, false},
		{"installCRDs: true, crds: {enabled: false}", true, true},
		{"installCRDs: false, crds: {enabled: true}", true, true},
	} {
		for _, imported := range []bool{false, true} {
			w := h.New(t)
			w.Want("cert-manager: {version: 1.15.5, values: {" + c.values + "}}")
			on := c.imported
			if !imported {
				on = c.fresh
				w.Run("recipe", "cert-manager").Want(0)
			}
			w.Write("releases/cert-manager/1.15.5/Chart.yaml", "{apiVersion: v2, name: cert-manager, version: 1.15.5}")
			w.Write("releases/cert-manager/1.15.5/templates/crds.yaml",
				h.ConfigMap("crds", "old={{ .Values.installCRDs }} new={{ .Values.crds.enabled }}"))
			if imported {
				w.Run("recipe", "cert-manager").Want(0)
			}
			w.Run("render", "cert-manager").Want(0, fmt.Sprint("old=false new=", on))
		}
	}
}

// chartCases has paths by recipe and chart, for the charts that need a file of their own in the recipe.
var chartCases = map[string]recipeCase{
	"cloudnative-pg/cloudnative-pg": {path: "1.28.1 1.29.1 1.30.0"},
	"istio/base":                    {path: "1.28.10 1.29.6 1.30.3"},
	"istio/istiod":                  {path: "1.28.10 1.29.6 1.30.3"},
	"karpenter/karpenter": {
		path: "1.0.14 1.5.8", stored: "karpenter.sh", approvals: "1.5.8/manifests-at-v1",
	},
	"karpenter/karpenter-crd": {
		path: "0.37.7 1.0.14 1.14.1", stored: "karpenter.k8s.aws", approvals: "1.14.1/manifests-at-v1",
	},
	"longhorn/longhorn":              {path: "1.10.2 1.11.3 1.12.1", approvals: "1.11.3/backup, 1.12.1/backup"},
	"rook/rook-ceph":                 {path: "1.19.4 1.19.10 1.20.6", approvals: "1.20.6/csi-drivers-chart"},
	"strimzi/strimzi-kafka-operator": {path: "0.51.0 1.2.0", stored: "kafka.strimzi.io", approvals: "1.2.0/converted"},
}

// askForLastChart lays the recipe over small charts, installs the first, and puts the last in the cluster file.
func (c recipeCase) askForLastChart(w *h.World, recipe, chart string) {
	w.T.Helper()
	path := strings.Fields(c.path)
	want := func(version string) {
		w.Want(fmt.Sprintf("%s: {version: %s, namespace: $NS, approved: [%s]}", chart, version, c.approvals))
	}
	c.charts = "."
	c.writeReleases(w, chart)
	for _, version := range path {
		w.Edit("releases/"+chart+"/"+version+"/Chart.yaml", "name: small", "name: "+chart)
	}
	want(path[0])
	w.Run("recipe", recipe).Want(0, "for the chart "+chart)
	w.Apply(0)
	want(path[len(path)-1])
}

func TestRecipesFitImportedCharts(t *testing.T) {
	t.Parallel()
	cluster, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	for name, c := range chartCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.In(t, cluster)
			w.State = w.NS + "-state"
			recipe, chart, _ := strings.Cut(name, "/")
			path := strings.Fields(c.path)
			c.askForLastChart(w, recipe, chart)
			w.Run("lint").Want(0, " 0 errors")
			w.Apply(0)
			hops := []string{"install " + path[0]}
			for _, version := range path[1:] {
				hops = append(hops, "upgrade "+version)
			}
			w.Took(chart, hops...)
		})
	}
}
