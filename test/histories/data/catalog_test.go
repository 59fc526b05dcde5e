package data

import (
	"fmt"
	"strings"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// wish is what the cluster file asks for, but for its approvals.
type wish struct {
	// Shop and DB are major versions.
	Shop, DB int
	// Set, Widget and Tenants go into the names of objects.
	Set, Widget, Tenants int
	// Moved puts shop into the other namespace. The Widget and the ledger are always in the first.
	Moved bool
	// InDB gives the Widget and the ledger to db.
	InDB bool
	// Broken makes db's hop fail.
	Broken, Absent bool
}

// tenants is enough for the prune of one generation to need an approval.
const tenants = 12

func (w wish) namespace() string {
	if w.Moved {
		return "$NS-b"
	}
	return "$NS"
}

func (w wish) write(world *h.World, approved []string) {
	image := "api"
	timeout := "5m"
	if w.Broken {
		image = "never-starts"
		timeout = "1s"
	}
	world.Write("releases/db/product.yaml", "namespace: $NS\ndefaults: {downgradeTo: '*', components: [{name: all, timeout: "+timeout+"}]}")
	world.Want(
		fmt.Sprintf(`shop: {version: %d.0.0, namespace: %s, absent: %t, approved: [%s], values: {set: %d, widget: %d, tenants: %d, holds: %t},
  actions: [{name: backup, when: [irreversible], create: {file: ../backup.yaml}}]}`,
			w.Shop, w.namespace(), w.Absent, strings.Join(approved, ", "), w.Set, w.Widget, w.Tenants, !w.InDB),
		fmt.Sprintf("db: {version: %d.0.0, onFailure: rollback, values: {widget: %d, holds: %t, image: %s}}", w.DB, w.Widget, w.InDB, image),
	)
}

// handedOver is what either product may have. The operator gives each Widget a claim.
const handedOver = `{{- if .Values.holds }}
---
{apiVersion: $NS.example.com/v1, kind: Widget, metadata: {name: "widget-{{ .Values.widget }}", namespace: $NS}, spec: {}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: ledger, namespace: $NS}}
{{- end }}
`

// ofShop has a generated Secret, and a StatefulSet whose claim the operator makes, as no pod could bind one.
var ofShop = fmt.Sprintf(`{{- $live := lookup "v1" "Secret" .Release.Namespace "key" }}
---
{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {key: {{ dig "data" "key" (randAlphaNum 16 | b64enc) $live | quote }} }}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: "set-{{ .Values.set }}"}, spec: {replicas: 0, selector: {matchLabels: {app: set}},
  template: {metadata: {labels: {app: set}}, spec: {containers: [{name: main, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
{{- range until %d }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "tenant-{{ $.Values.tenants }}-{{ . }}"}}
{{- end }}
`, tenants)

// sharedCRD has the field of each version up to v.
func sharedCRD(v int) string {
	var fields []string
	for n := 1; n <= v; n++ {
		fields = append(fields, fmt.Sprintf("f%d: {type: string}", n))
	}
	return h.CRD("{type: object, properties: {"+strings.Join(fields, ", ")+"}}", "v1")
}

func writeCatalog(w *h.World, releases map[int]release) {
	const healthy = "rules: [{select: {kind: Widget}, healthy: object.status.phase == 'Ready'}]\n"
	w.Write("backup.yaml", h.ConfigMap("backup", ""))
	for v, r := range releases {
		tag := fmt.Sprintf(":%d", v)
		db := fmt.Sprintf("releases/db/%d.0.0/", v)
		w.Write(db+"release.yaml", healthy)
		w.Write(db+"all.yaml.tmpl", sharedCRD(v)+"\n---\n"+h.Deployment("api", "{{ .Values.image }}"+tag)+"\n"+handedOver)

		shop := fmt.Sprintf("releases/shop/%d.0.0/", v)
		w.Write(shop+"chart/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: shop, version: %d.0.0}", v))
		w.Write(shop+"chart/templates/all.yaml", sharedCRD(v)+"\n---\n"+h.Deployment("web", "web"+tag)+"\n"+handedOver+ofShop)
		var actions []string
		if r.confirm {
			actions = append(actions, "{name: confirm, approval: Go on.}")
		}
		switch r.migrates {
		case byJob:
			actions = append(actions, fmt.Sprintf("{name: migrate-%d, from: '<%[1]d.0.0', job: job.yaml}", v))
			w.Write(shop+"job.yaml", h.Job("migrate", "migrate"+tag))
		case byHook:
			w.Write(shop+"chart/templates/hook.yaml", h.With(h.Job("hook", "hook"+tag), "annotations: {helm.sh/hook: pre-upgrade}"))
		}
		w.Write(shop+"release.yaml", healthy+"components: [{name: all, path: chart}]\nactions: ["+strings.Join(actions, ", ")+"]")
	}
}
