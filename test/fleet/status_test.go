package fleet

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestReportsThatCountForNothing(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	status := gitserver.ForReports(t)
	signer, public := status.NewSigner()
	stranger, _ := status.NewSigner()
	shop := ready("shop", "1.0.0")
	status.PutReports(map[string]string{
		"well":    report("well", time.Minute, shop, ready("cache", "2.0.0")),
		"x+bad":   report("x/bad", 0, strings.Replace(shop, `"Ready"`, `"Degraded", "message": "\u001b[2Jgone"`, 1)),
		"old":     report("old", 61*time.Minute, shop),
		"future":  report("future", -time.Hour, shop),
		"other":   report("well", 0, shop),
		"garbled": "{",
		"huge":    report("huge", 0, shop) + strings.Repeat(" ", 1<<20),
		"extra":   report("extra", 0, shop),
	}, signer)
	status.PutReports(map[string]string{"forged": report("forged", 0, shop)}, stranger)
	status.PutReports(map[string]string{"unsigned": report("unsigned", 0, shop)}, nil)
	want := map[string]string{
		"x/bad": "fresh Degraded", "well": "fresh Ready Ready", "old": "stale Unknown its last report", "absent": "missing it has not reported",
		"future": "invalid its report is ignored: it is dated in the future", "other": "invalid its report is ignored: it is about another",
		"garbled": "invalid its report is ignored: it is malformed", "huge": "invalid its report is ignored: it is too large",
		"forged": "invalid its report is ignored: it has a new key", "unsigned": "invalid its report is ignored: it is not signed",
		"off": "off", "broken": "unreachable its cluster file",
	}
	for name := range want {
		const file = "labels: {kind: %s}\nreports: {repo: '%s', secret: s, publicKey: '%s'}\nproducts: {shop: {version: 1.0.0}}"
		w.Write("clusters/"+name+".yaml", fmt.Sprintf(file, name[:1], status.URL, public))
	}
	w.Edit("clusters/well.yaml", "{shop:", "{cache: {version: 2.0.0}, shop:")
	w.Write("clusters/off.yaml", "products: {}")
	w.Write("clusters/broken.yaml", "[")

	var got struct {
		Clusters []struct {
			Name, Report, Error string
			Stale               bool
			Products            []struct{ Phase string }
		}
	}
	w.Must(json.Unmarshal([]byte(w.Run("status", "--fleet", "-o", "json").Want(0).Out), &got))
	for _, c := range got.Clusters {
		text := c.Report
		for _, p := range c.Products {
			text += " " + p.Phase
		}
		text += " " + c.Error
		if !strings.HasPrefix(text, want[c.Name]) || c.Stale != (c.Report != "fresh") {
			t.Errorf("%s: got %q, want %q", c.Name, text, want[c.Name])
		}
	}
	if len(got.Clusters) != len(want) || got.Clusters[0].Name != "x/bad" || got.Clusters[len(want)-2].Name != "well" {
		t.Errorf("got %+v", got.Clusters)
	}
	if table := w.Run("status", "--fleet").Want(0, "stale, 1h ago", `\x1b[2Jgone`).Out; strings.Count(table, "Ready") != 2 {
		t.Errorf("got:\n%s", table)
	}
	w.Run("promote").Want(1, "clusters/broken.yaml")
	w.Remove("clusters/broken.yaml")
	for _, narrowing := range []string{"cache", "-l=kind=w", "--cluster=well"} {
		if out := w.Run("status", "--fleet", narrowing, "-o", "yaml").Want(0, "name: well").Out; strings.Count(out, "stale:") != 1 {
			t.Errorf("%s gives:\n%s", narrowing, out)
		}
	}
	w.Run("status", "--fleet", "shpo").Want(1, "no cluster has a product shpo", "shop")
	w.Run("status", "--fleet", "-l", "a b").Want(2, "--selector")
	w.Run("status", "-l", "kind=w").Want(2, "without --fleet")
	w.Run("status", "--fleet", "--serve", "0.0.0.0:0").Want(2, "not on loopback")
}

func TestAReviewReadsReportsFromWhereTheBaseSays(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	status := gitserver.ForReports(t)
	elsewhere := gitserver.ForReports(t)
	for _, v := range []string{"1", "2", "3"} {
		w.Release("shop/"+v+".0.0", "", h.ConfigMap("a", v))
	}
	for _, name := range []string{"eu", "us"} {
		w.Write("clusters/"+name+".yaml", reportsTo(status)+"products: {shop: {version: 2.0.0}}")
	}
	status.PutReports(map[string]string{"eu": report("eu", 0, ready("shop", "1.0.0"))}, nil)
	w.Commit()
	w.Write("clusters/eu.yaml", reportsTo(elsewhere)+"products: {shop: {version: 3.0.0}}")
	w.Run("render", "--base", "HEAD", "--fleet").Want(0, "no fresh report from 1 cluster,", "us: it has not reported", "shop 1.0.0 → 3.0.0 on eu")
	if len(status.Requests()) == 0 || len(elsewhere.Requests()) > 0 {
		t.Errorf("the base's server got %q, and the change's %q", status.Requests(), elsewhere.Requests())
	}
	w.Run("render", "--fleet").Want(2, "--base")
}
