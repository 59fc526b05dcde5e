package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

var products = strings.Fields(`cert-manager cilium cloudnative-pg hopwise istio karpenter longhorn rook shop strimzi
	tempo thanos traefik trivy vault vector velero vpa web wiki worker x509 xray yace yunikorn zeebe zipkin zitadel zookeeper zot`)

// troubles has, by cluster and product, what a report says in place of Ready.
var troubles = map[string]string{
	"eu-002 shop": `"version": "1.7.0", "target": "1.8.0", "phase": "Failed", "path": ["1.8.0"], "retry": true,
		"message": "hop 1 of 1, to 1.8.0: Job shop/migrate failed: BackoffLimitExceeded"`,
	"us-003 istio": `"version": "1.4.0", "target": "1.4.0", "phase": "Degraded",
		"message": "Deployment istio-system/istiod: 1 of 2 replicas are available; pod istiod-x7k2p: CrashLoopBackOff"`,
	"ap-001 rook": `"version": "1.5.0", "target": "1.7.0", "phase": "Waiting", "path": ["1.6.4", "1.7.0"], "waitingFor": "approval",
		"steps": ["component crds", "component operator"], "approvals": ["1.6.4/next/zone-b"],
		"message": "hop 1 of 2, to 1.6.4: needs approval: restart the OSDs of zone-b",
		"units": [{"name": "zone-a", "state": "Done", "version": "1.6.4"}, {"name": "zone-b", "state": "Pending", "version": "1.5.0",
		"message": "needs approval"}, {"name": "zone-c", "state": "Pending", "version": "1.5.0"}]`,
	"eu-005 cilium": `"version": "1.0.0", "target": "1.1.0", "phase": "Waiting", "path": ["1.1.0"], "waitingFor": "window",
		"remedies": [{"purpose": "to start now", "command": ["hopwise", "approve", "cilium", "1.1.0/outside-window"]},
			{"purpose": "forged", "command": ["rm", "-r", "."]}],
		"until": "2031-03-08T02:00:00Z", "message": "the next window opens on Saturday"`,
	"us-006 karpenter": `"version": "1.4.1", "target": "1.5.0", "phase": "Upgrading", "path": ["1.5.0"], "message": "hop 1 of 1, to 1.5.0: applying"`,
}

// fleetInTrouble also has one cluster whose report is old, ap-004, and one with none, ap-007. Its stream follows the
// cluster staging, which is real, and soaks a new release of cert-manager.
func fleetInTrouble(t *testing.T, clusters, columns int) (*h.World, *gitserver.Repo) {
	w := h.New(t)
	status := gitserver.ForReports(t)
	reports := map[string]string{}
	stream := "products:\n"
	for i, product := range products[:columns] {
		stream += fmt.Sprintf("  %s: {version: 1.%d.0}\n", product, i)
		w.Release(fmt.Sprintf("%s/1.%d.0", product, i), "", h.ConfigMap(product, "a"))
	}
	w.Release("cert-manager/1.1.0", "", h.ConfigMap("cert-manager", "b"))
	w.Write("streams/early.yaml", reportsTo(status)+strings.Replace(stream, "1.0.0", "1.1.0", 1))
	w.Write("streams/stable.yaml", "promotion: {from: early.yaml, soak: 48h}\n"+reportsTo(status)+stream)
	w.Remove("clusters/test.yaml")
	w.Write("clusters/staging.yaml", "extends: [../streams/early.yaml]\nlabels: {region: eu-north}")
	w.Apply(0)
	w.Run("trust", "staging").Want(0)
	for n := 1; n < clusters; n++ {
		region := []string{"us", "ap", "eu"}[n%3]
		name := fmt.Sprintf("%s-%03d", region, n)
		installations := []string{}
		w.Write("clusters/"+name+".yaml", "extends: [../streams/stable.yaml]\nlabels: {region: "+region+"}")
		for i, product := range products[:columns] {
			text := ready(product, fmt.Sprintf("1.%d.0", i))
			if trouble := troubles[name+" "+product]; trouble != "" {
				text = fmt.Sprintf(`{"name": %q, "product": %[1]q, %s}`, product, trouble)
			}
			installations = append(installations, text)
		}
		age := time.Duration(1+n*7%13) * time.Minute
		if name == "ap-004" {
			age = 5 * time.Hour
		}
		reports[name] = report(name, age, installations...)
	}
	delete(reports, "ap-007")
	status.PutReports(reports, nil)
	return w, status
}
