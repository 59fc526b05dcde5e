package rules

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/test/products"
)

func TestBuiltInRulesAreValid(t *testing.T) {
	names := map[string]bool{}
	for _, rule := range BuiltIn() {
		if names[rule.Name] || rule.Healthy == "" {
			t.Errorf("%s is there twice, or has no healthy", rule.Name)
		}
		names[rule.Name] = true
		if err := expr.CheckSelector(rule.Select); err != nil && rule.Select.Kind != "postgresql" {
			t.Errorf("%s: %v", rule.Name, err)
		}
		for _, source := range []string{rule.Healthy, rule.Failed, rule.Select.Where} {
			if source != "" && source != "true" && !expr.Reads(source, "object") {
				t.Errorf("%s: this does not compile, or does not read the object: %s", rule.Name, source)
			}
		}
	}
}

const (
	postgres = `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, spec: {instances: 2, imageName: "pg:2"},
  status: {phase: Cluster in healthy state, readyInstances: 2, image: "pg:2"}}`
	rollout = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {generation: 2}, status: {observedGeneration: "2", phase: Healthy}}`
	search  = `{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, spec: {version: 8.1.0, nodeSets: [{count: 2}, {count: 1}]},
  status: {phase: Ready, health: green, availableNodes: 3, version: 8.1.0}}`
	ceph = `{apiVersion: ceph.rook.io/v1, kind: CephCluster, spec: {cephVersion: {image: "ceph:19"}},
  status: {phase: Ready, ceph: {health: HEALTH_OK}, version: {image: "ceph:19"}}}`
	kubevirt = `{apiVersion: kubevirt.io/v1, kind: KubeVirt, spec: {},
  status: {conditions: [{type: Available, status: "True"}], observedKubeVirtVersion: v1.5.0, targetKubeVirtVersion: v1.5.0}}`
	monitor = `{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {generation: 2}, status: {observedGeneration: 1}}`
	widget  = `{apiVersion: a.example/v1, kind: Widget, metadata: {generation: 2}, spec: {size: 1}, status: {phase: Up}}`
)

func TestHealthAndEvidence(t *testing.T) {
	for _, c := range []struct {
		manifest, old, changed, rule string
		want                         health.State
		evidence                     Evidence
	}{
		{postgres, "", "", "", health.Healthy, RunningVersion},
		{postgres, `, image: "pg:2"`, `, image: "pg:1"`, "", health.Progressing, RunningVersion},
		{postgres, "readyInstances: 2", "readyInstances: 1", "", health.Progressing, RunningVersion},
		{postgres, "status:", "other:", "", health.Unknown, NoEvidence},
		{postgres, `imageName: "pg:2"`, "imageCatalogRef: {major: 17}", "", health.Healthy, NoEvidence},
		{postgres, "", "", "object.status.readyInstances == object.spec.instances", health.Healthy, NoEvidence},
		{rollout, "", "", "", health.Healthy, Generation},
		{rollout, `"2"`, `"1"`, "", health.Progressing, Generation},
		{rollout, `"2"`, `"1"`, `object.status.phase == "Healthy"`, health.Progressing, Generation},
		{rollout, `"2"`, "7bcdbf7bd9", "", health.Healthy, NoEvidence},
		{rollout, "Healthy", "Degraded", "", health.Progressing, Generation},
		{rollout, "Healthy", "Degraded, abort: true", "", health.Failed, Generation},
		{search, "", "", "", health.Healthy, RunningVersion},
		{search, "Nodes: 3", "Nodes: 2", "", health.Progressing, RunningVersion},
		{search, "3, version: 8.1.0", "3, version: 8.0.0", "", health.Progressing, RunningVersion},
		{ceph, "", "", "", health.Healthy, RunningVersion},
		{ceph, `version: {image: "ceph:19"`, `version: {image: "ceph:18"`, "", health.Progressing, RunningVersion},
		{kubevirt, "", "", "", health.Healthy, RunningVersion},
		{kubevirt, "targetKubeVirtVersion: v1.5.0", "targetKubeVirtVersion: v1.6.0", "", health.Progressing, RunningVersion},
		{monitor, "", "", "", health.Healthy, NoStatus},
		{widget, "", "", "", health.Healthy, NoEvidence},
		{widget, "Up", "Down", "true", health.Healthy, NoStatus},
		{widget, "Up", "Up, version: 1", "object.status.version == object.spec.size", health.Healthy, RunningVersion},
	} {
		u := decode(t, strings.Replace(c.manifest, c.old, c.changed, 1))
		policy := Policy{Healthy: c.rule}
		got, err := policy.Health(t.Context(), u, time.Time{}, expr.Vars{})
		if evidence := policy.Evidence(t.Context(), u); err != nil || got.State != c.want || evidence != c.evidence {
			t.Errorf("%s with %q and the rule %q: got %+v, evidence %d, %v", u.GetKind(), c.changed, c.rule, got, evidence, err)
		}
	}
}

func TestABackupNeedsASignThatItHasEndedWell(t *testing.T) {
	for _, c := range []struct {
		group, status string
		want          health.State
	}{
		{"a.example", `{}`, health.Progressing},
		{"a.example", `{startedAt: now}`, health.Progressing},
		{"a.example", `{observedGeneration: 1}`, health.Progressing},
		{"a.example", `{phase: Running}`, health.Progressing},
		{"a.example", `{phase: ReadyToStart}`, health.Progressing},
		{"a.example", `{phase: Completed}`, health.Healthy},
		{"a.example", `{state: PartiallyFailed}`, health.Failed},
		{"a.example", `{readyToUse: false}`, health.Progressing},
		{"a.example", `{readyToUse: true}`, health.Healthy},
		{"a.example", `{conditions: [{type: Started, status: "True"}]}`, health.Progressing},
		{"a.example", `{conditions: [{type: Failed, status: "False"}]}`, health.Progressing},
		{"a.example", `{conditions: [{type: Failed, status: "True"}]}`, health.Failed},
		{"a.example", `{conditions: [{type: Complete, status: "False", reason: JobRunning}]}`, health.Progressing},
		{"a.example", `{conditions: [{type: Complete, status: "True", reason: JobFailed}]}`, health.Failed},
		{"a.example", `{conditions: [{type: Complete, status: "True", reason: JobComplete}]}`, health.Healthy},
		{"a.example", `{conditions: [{type: Ready, status: "True"}, {type: Progressing, status: "True"}]}`, health.Progressing},
		{"k8up.io", `{conditions: [{type: Ready, status: "True"}]}`, health.Progressing},
		{"k8up.io", `{conditions: [{type: Ready, status: "True"}, {type: Completed, status: "True", reason: Failed}]}`, health.Failed},
		{"k8up.io", `{conditions: [{type: Progressing, status: "False", reason: Finished}, {type: Completed, status: "True", reason: Succeeded}]}`, health.Healthy},
		{"velero.io", `{phase: Finalizing}`, health.Progressing},
		{"velero.io", `{phase: FailedValidation}`, health.Failed},
		{"velero.io", `{phase: Completed, warnings: 2}`, health.Healthy},
		{"postgresql.cnpg.io", `{phase: walArchivingFailing}`, health.Failed},
	} {
		u := decode(t, "{apiVersion: "+c.group+"/v1, kind: Backup, metadata: {generation: 1}, status: "+c.status+"}")
		if got := Created(t.Context(), u); got.State != c.want {
			t.Errorf("%s with %s: got %+v, want %s", c.group, c.status, got, c.want)
		}
	}
}

var fieldPath = regexp.MustCompile(`object\.\??((?:spec|status)(?:\.\??[A-Za-z]+)+)(\()?`)

// fieldsOf returns the paths in spec and status that some CEL reads.
func fieldsOf(source string) (paths [][]string) {
	for _, match := range fieldPath.FindAllStringSubmatch(source, -1) {
		path := strings.Split(strings.ReplaceAll(match[1], "?", ""), ".")
		if isCall := match[2] != ""; isCall {
			path = path[:len(path)-1]
		}
		paths = append(paths, path)
	}
	return paths
}

func hasField(schema map[string]any, path []string) bool {
	if len(path) == 0 {
		return true
	}
	properties, _ := schema["properties"].(map[string]any)
	field, found := properties[path[0]].(map[string]any)
	return found && hasField(field, path[1:])
}

// realSchemas returns, by kind, the schema of each version of each CRD in the real products.
func realSchemas(t *testing.T) map[object.ID][]map[string]any {
	schemas := map[object.ID][]map[string]any{}
	root := filepath.Dir(products.Dir(t, "rook"))
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" || !isNewest(root, path) {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		for doc := range strings.SplitSeq("\n"+string(text), "\n---") {
			if !strings.Contains(doc, "\nkind: CustomResourceDefinition") || strings.Contains(path, "/templates/") {
				continue
			}
			crd := decode(t, doc).Object
			id := object.ID{Group: object.Text(crd, "spec", "group"), Kind: object.Text(crd, "spec", "names", "kind")}
			for _, version := range object.Maps(crd, "spec", "versions") {
				schema, _ := version["schema"].(map[string]any)
				properties, _ := schema["openAPIV3Schema"].(map[string]any)
				schemas[id] = append(schemas[id], properties)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return schemas
}

// isNewest reports whether a file is in the release of its product that sorts last.
func isNewest(root, path string) bool {
	parts := strings.Split(path, "/")
	releases, _ := filepath.Glob(filepath.Join(root, parts[0], "[0-9]*"))
	return len(parts) > 2 && len(releases) > 0 && filepath.Base(releases[len(releases)-1]) == parts[1]
}

func TestTheFieldsOfBuiltInRulesAreInTheMakersCRDs(t *testing.T) {
	checked := 0
	for id, schemas := range realSchemas(t) {
		for _, rule := range BuiltIn() {
			if rule.Select.Kind == "" || !expr.MayMatch(rule.Select, id) {
				continue
			}
			checked++
			for _, path := range fieldsOf(rule.Healthy + " " + rule.Failed + " " + rule.Select.Where) {
				if !slices.ContainsFunc(schemas, func(schema map[string]any) bool { return hasField(schema, path) }) {
					t.Errorf("the rule %s reads %s, which the CRD of %s lacks", rule.Name, strings.Join(path, "."), id.Kind)
				}
			}
		}
	}
	t.Logf("checked %d rules", checked)
	if checked < 25 {
		t.Error("too few rules met their CRDs")
	}
}
