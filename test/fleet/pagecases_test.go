package fleet

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/internal/browser"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

// reported is a repository in which each cluster asks for what it reports: its labels, and then its versions of shop.
func reported(t *testing.T, clusters map[string][2]string) (*h.World, *gitserver.Repo) {
	t.Parallel()
	w := desk(t, t.TempDir())
	status := gitserver.ForReports(t)
	reports := map[string]string{}
	for name, c := range clusters {
		w.Write("clusters/"+name+".yaml", fmt.Sprintf("%slabels: {%s}\nproducts: {shop: {version: %s}, cache: {version: 1.0.0}}", reportsTo(status), c[0], c[1]))
		reports[name] = report(name, 9*time.Minute, ready("shop", c[1]), ready("cache", "1.0.0"))
	}
	status.PutReports(reports, nil)
	return w, status
}

func failed(name string) string {
	return strings.Replace(ready(name, "1.0.0"), `"Ready"`, `"Failed", "retry": true, "message": "its Job has failed"`, 1)
}

func open(p *browser.Page, panel string) {
	p.Eval(`document.querySelector("#matrix [data-panel='` + panel + `']").click()`)
}

// later makes the page's clock run ahead.
func later(p *browser.Page, d time.Duration) {
	p.Eval(fmt.Sprintf(`{ const now = Date.now; Date.now = () => now() + %d }`, d.Milliseconds()))
}

func TestACopiedCommandActsOnItsClusterOrRefuses(t *testing.T) {
	t.Parallel()
	status := gitserver.ForReports(t)
	prod := h.New(t)
	staging := h.Alone(t)
	for name, w := range map[string]*h.World{"prod": prod, "staging": staging} {
		w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
		w.Release("shop/2.0.0", "actions: [{name: confirm, approval: Go on.}]", h.ConfigMap("a", "2"))
		w.Remove("clusters/test.yaml")
		w.Write("clusters/"+name+".yaml", reportsTo(status)+"products: {shop: {version: 1.0.0}}")
		w.Apply(0)
	}
	prod.Edit("clusters/prod.yaml", "1.0.0", "2.0.0")
	prod.Apply(3)
	p := browser.Start(t)
	openFile(prod, p, "--fleet")
	command := p.Eval(`document.querySelector("#problems code").textContent`)
	staging.Exec("sh", "-c", strings.Replace(command, prod.State, staging.State, 1)).Want(1, "this is not the cluster prod", "--context")
	staging.Run("status", "--cluster", "prod").Want(1, "follows the cluster file staging")
	for _, steer := range []string{"pause", "resume", "retry"} {
		staging.Run(steer, "shop", "--cluster", "prod").Want(1, "this is not the cluster prod")
	}
	staging.Edit("clusters/staging.yaml", "1.0.0", "2.0.0")
	staging.Apply(3, "needs approval")
	prod.Exec("sh", "-c", command).Want(0, "approved 2.0.0/confirm")
	prod.Apply(0, "Ready at 2.0.0")
}

func TestThePageUpdatesAroundASelection(t *testing.T) {
	w, status := reported(t, map[string][2]string{"a": {"", "1.0.0"}, "b": {"", "1.0.0"}})
	status.PutReports(map[string]string{"b": report("b", 0, failed("shop"), ready("cache", "1.0.0"))}, nil)
	p, _, _ := serve(t, w)
	p.Eval(`getSelection().selectAllChildren(document.querySelector("#problems code"))`)
	status.PutReports(map[string]string{"a": report("a", 0, failed("shop"), ready("cache", "1.0.0"))}, nil)
	p.Await(refresh+problems, "Problems: 2 ✕ Failed shop on a")
	p.Is(`getSelection().toString()`, "hopwise retry shop --cluster b")
}

func TestOldDataIsMarkedWhereverTheReaderLooks(t *testing.T) {
	clusters := map[string][2]string{}
	for i := range 60 {
		clusters[fmt.Sprint("c", i)] = [2]string{"", "1.0.0"}
	}
	w, status := reported(t, clusters)
	status.PutReports(map[string]string{"c0": report("c0", 9*time.Minute, failed("shop"), ready("cache", "1.0.0"))}, nil)
	const onTop = `document.elementFromPoint(200, 25).closest(".outdated")?.textContent`
	const firstRow = `document.querySelector("#matrix tbody tr").innerText.replace(/\s+/g, " ")`
	p, server, url := serve(t, w)
	p.Show(900, 400, "light")

	status.Fail()
	p.Await(refresh+firstRow, "unreachable, 9m ago ? 1.0.0 Unknown ? 1.0.0 Unknown, was Failed")
	status.Intercept(nil)
	p.Await(refresh+firstRow, "✕ 1.0.0 Failed")
	w.Must(os.Rename(w.Dir+"/clusters", w.Dir+"/gone"))
	p.Await(refresh+onTop, "is in no repository")
	p.Open(url)
	p.Await(firstRow, "✕ 1.0.0 Failed")
	w.Must(os.Rename(w.Dir+"/gone", w.Dir+"/clusters"))
	p.Await(refresh+`document.querySelector(".outdated").hidden`, "true")

	p.Eval(`scrollTo(0, 1000)`)
	server.Suspend()
	p.Await(refresh+`contact.isAsking`, "true")
	later(p, time.Minute)
	p.Await(refresh+onTop, "does not answer")
	server.Kill()
	p.Await(refresh+`contact.fault`, "does not answer")
	open(p, "c0:shop")
	p.Await(dialogText, "This page is no longer current")
	p.Await(dialogText, "its Job has failed")

	openFile(w, p, "--fleet")
	p.Is(`document.querySelector(".outdated").hidden`, "true")
	later(p, 24*time.Hour)
	p.Await(refresh+firstRow, "stale, 24h ago")
	p.Await(onTop, "it is a saved file. It shows how things stood 24h ago.")
}

func TestAnAgentInTroubleIsAProblem(t *testing.T) {
	w, status := reported(t, map[string][2]string{"behind": {"", "1.0.0"}, "dead": {"", "1.0.0"}, "well": {"", "1.0.0"}})
	w.Edit("clusters/behind.yaml", "shop: {version: 1.0.0", "shop: {version: 2.0.0")
	overdue := fmt.Sprintf(`"nextBy": %q, "products"`, time.Now().Add(-10*time.Minute).Format(time.RFC3339))
	status.PutReports(map[string]string{
		"dead": strings.Replace(report("dead", 25*time.Minute, ready("shop", "1.0.0"), ready("cache", "1.0.0")), `"products"`, overdue, 1),
	}, nil)
	p := browser.Start(t)
	openFile(w, p, "--fleet")
	p.Await(problems, "Problems: 2 ! Agent behind it is behind its file: it has not seen what that asks of shop")
	p.Await(problems, "! Agent dead its agent's next report was due by")

	r := rig.New(h.New(t))
	r.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	r.Write("clusters/test.yaml", reportsTo(status)+"products: {shop: {version: 1.0.0}}")
	r.Push()
	agent := r.Launch()
	awaitRun(r.World, 0, "shop 1.0.0 1.0.0 Ready", "status", "--fleet")
	r.Edit("clusters/test.yaml", "1.0.0}", "1.0.0, values: {a: 1}}")
	r.Run("status", "--fleet").Want(0, "it is behind its file")
	r.Git.Fail()
	awaitRun(r.World, 0, "its agent does not act on the newest commit", "status", "--fleet")
	openFile(r.World, p, "--fleet")
	p.Await(problems, "! Agent test its agent does not act on the newest commit")
	agent.Signal(syscall.SIGTERM)
	awaitRun(r.World, 0, "no agent has looked", "status")
	openFile(r.World, p)
	p.Await(problems, "no agent has looked since")
}

func TestEachRemedySaysWhatItDoesAndWorks(t *testing.T) {
	r, _ := twoStages(t)
	r.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	r.Apply(0)
	r.Kubectl("rollout", "pause", "deployment/web")
	r.Kubectl("set", "env", "deployment/web", "DEBUG=1")
	r.Edit("clusters/test.yaml", "products: {shop: {version: 1.0.0", "freezes: [{from: 2000-01-01, until: 2999-01-01}]\nproducts: {shop: {version: 2.0.0")
	r.Apply(3, "unhealthy")
	p := browser.Start(t)
	openFile(r.World, p, "--fleet")
	p.Await(problems, "▼ Degraded shop on test")
	p.Await(problems, "To start now, in spite of the windows and freezes hopwise approve shop 2.0.0/outside-window --cluster test")
	r.Exec("sh", "-c", p.Eval(`document.querySelector("#problems code").textContent`)).Want(0, "approved")
	r.Apply(0, "Ready at 2.0.0")

	r.Edit("clusters/test.yaml", "2.0.0", "2.0.0, paused: true")
	r.Apply(3)
	openFile(r.World, p, "--fleet")
	open(p, "test:shop")
	p.Await(dialogText, "take paused out of the cluster file")
	p.Is(`document.querySelectorAll("code").length`, "0")
}

var regions = map[string][2]string{
	"a": {"region: eu", "1.9.0"}, "b": {"region: eu", "2.1.0"}, "c": {"region: eu-north", "1.10.0"}, "d": {"tier: test", "2.0.0-rc.1"},
}

func TestTheFilterTakesRangesAndExactLabels(t *testing.T) {
	w, _ := reported(t, regions)
	p := browser.Start(t)
	openFile(w, p, "--fleet")
	p.Is(`document.querySelector("#matrix tbody th small").innerText`, "region=eu")
	for filter, want := range map[string]string{
		"shop <2.0.0 region=eu": "a", "shop 1.": "a c", "region=eu": "a b", "region!=eu": "c d", "shop >= 1.10, <2.0.0": "c d",
		"shop ^2.0.0": "b", "shop ~1.9": "a", "shop 2.x": "b d", "shop 1.1": "", "ready tier=test": "d", "failed": "",
	} {
		p.Eval(fmt.Sprintf(`filterField.value = %q; filterField.dispatchEvent(new Event("input", {bubbles: true}))`, filter))
		if got := p.Eval(shownRows); got != want {
			t.Errorf("%q shows %q, want %q", filter, got, want)
		}
	}
}

func TestTheAddressHoldsTheView(t *testing.T) {
	w, _ := reported(t, regions)
	p, _, _ := serve(t, w)
	p.Press(strings.Split("/shop region=eu", "")...)
	open(p, "b:shop")
	other := browser.Start(t)
	other.Open(p.Eval(`location.href`))
	other.Await(dialogText, "shop on b")
	other.Is(shownColumns+` + ": " + `+shownRows, "Cluster Report shop: a b")
	other.Press("Escape")
	other.Await(`location.hash.includes("open")`, "false")
}

func TestEachStreamSaysWhatIsOnItsWay(t *testing.T) {
	t.Parallel()
	w, _ := fleetInTrouble(t, 4, 2)
	const streams = `document.querySelector("#streams").textContent.replace(/\s+/g, " ")`
	p := browser.Start(t)
	openFile(w, p, "--fleet", "-l", "region=us")
	p.Await(streams, "streams/early.yaml 1 cluster, 2 products cert-manager 1.1.0cilium 1.1.0")
	p.Await(streams, "streams/stable.yaml 3 clusters, 2 products; follows streams/early.yaml after a soak of 48h cert-manager 1.0.0")
	p.Await(streams, "Waiting cert-manager 1.0.0 → 1.1.0 soaked on 0 of 1 stays at 1.0.0, and waits for 1.1.0 to soak, until the first reports after 20")
	w.Edit("streams/stable.yaml", ", soak: 48h", "")
	openFile(w, p, "--fleet")
	p.Await(streams, "Due cert-manager 1.0.0 → 1.1.0 soaked on 1 of 1")
	w.Edit("streams/stable.yaml", "1.0.0}", "1.0.0, values: {a: 1}}")
	openFile(w, p, "--fleet")
	p.Await(streams, "differs from that of streams/early.yaml in values.a")
}

func TestThePageWorksByKeyboardWithLongNames(t *testing.T) {
	const name = "gke_acme-prod_europe-west3_payments-01"
	w, status := reported(t, map[string][2]string{name: {"region: europe-west3, team: payments-and-billing, tier: production", "1.0.0"}})
	installations := []string{ready("cache", "1.0.0")}
	for _, product := range products {
		installations = append(installations, strings.Replace(ready(product, "1.0.0"), ready("shop", "1.0.0"), failed("shop"), 1))
	}
	status.PutReports(map[string]string{name: report(name, 0, installations...)}, nil)
	p, _, _ := serve(t, w)
	p.Call("Browser.grantPermissions", map[string]any{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	p.Press("Tab", "Tab", "Tab", "Tab", " ")
	p.Await(`document.activeElement.textContent`, "Copied")
	p.Eval(`navigator.clipboard.readText().then((text) => (window.copied = text))`)
	p.Await(`window.copied`, "hopwise retry shop --cluster "+name)

	const inSight = `{ const box = document.activeElement.getBoundingClientRect();
		[box.left + 2, box.right - 2].every((x) => document.elementFromPoint(x, box.top + box.height / 2) === document.activeElement) }`
	p.Press("Tab")
	for _, size := range [][2]int{{1280, 800}, {667, 375}, {375, 667}} {
		p.Show(size[0], size[1], "light")
		p.Press("End")
		for range len(products) {
			p.Press("ArrowLeft")
			p.Is(inSight, "true")
		}
		p.Is(pageWidth, fmt.Sprint(size[0]))
	}
}

func TestThePageSaysWhatItLeavesOut(t *testing.T) {
	w, status := reported(t, regions)
	units := strings.Repeat(`{"name": "u", "state": "Pending"},`, 100)
	rollout := strings.Replace(failed("shop"), "}", `, "unitCount": 130, "units": [`+strings.TrimSuffix(units, ",")+"]}", 1)
	status.PutReports(map[string]string{"a": report("a", 0, rollout, ready("cache", "1.0.0"))}, nil)
	p := browser.Start(t)
	openFile(w, p, "--fleet", "-l", "regoin=eu")
	p.Is(`document.querySelector("#left-out").innerText + " " + `+problems, "This page is narrowed by -l regoin=eu, which leaves out 4 clusters. No cluster to show")
	openFile(w, p, "--fleet")
	open(p, "a:shop")
	p.Await(dialogText, "Units: 100 of 130")
	p.Press("Escape", "/", "t", "i", "e", "r", "=", "t", "e", "s", "t")
	p.Await(problems, "the filter hides 2")
}

// A dialog's close event comes late, and a quick reader is in the filter by then.
func TestAPanelThatClosesLeavesTheFocusInTheFilter(t *testing.T) {
	w, _ := reported(t, regions)
	p := browser.Start(t)
	openFile(w, p, "--fleet")
	open(p, "a:shop")
	p.Is(`document.querySelector("dialog").close(), filterField.focus(), document.activeElement.tagName`, "INPUT")
	p.Await(`String(location.hash.includes("open"))`, "false")
	p.Is(`document.activeElement.tagName`, "INPUT")
}
