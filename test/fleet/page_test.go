package fleet

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/internal/browser"
	h "hopwise.dev/hopwise/test/internal/harness"
)

var pictures = flag.String("pictures", "", "a folder for pictures of the page; its fleet.png is the one in docs/")

const (
	shownRows    = `[...document.querySelectorAll("#matrix tbody tr:not([hidden])")].map(e => e.dataset.key).join(" ")`
	shownColumns = `[...document.querySelectorAll("#matrix thead th:not([hidden])")].map(e => e.textContent).join(" ")`
	dialogText   = `document.querySelector("dialog").open && document.querySelector("dialog").innerText.replace(/\s+/g, " ")`
	focused      = `document.activeElement.dataset.panel`
	problems     = `document.querySelector("#problems").innerText.replace(/\s+/g, " ")`
	pageWidth    = `Math.max(document.documentElement.scrollWidth, innerWidth)`
	// refresh does what the page's timer does.
	refresh = `document.dispatchEvent(new Event("visibilitychange")), `
)

func openFile(w *h.World, p *browser.Page, args ...string) {
	w.T.Helper()
	w.Write("page.html", w.Run(append([]string{"status", "-o", "html"}, args...)...).Want(0).Out)
	p.Call("Page.navigate", map[string]any{"url": "about:blank"})
	p.Await("location.protocol", "about:")
	p.Open("file://" + filepath.Join(w.Dir, "page.html"))
}

func serve(t *testing.T, w *h.World) (p *browser.Page, server *h.Process, url string) {
	server = w.Start("hopwise", "status", "--fleet", "--serve", "127.0.0.1:0")
	server.Await("until Ctrl-C")
	url = regexp.MustCompile(`http://\S+`).FindString(server.Output())
	p = browser.Start(t)
	p.Open(url)
	return p, server, url
}

func TestThePage(t *testing.T) {
	t.Parallel()
	p := browser.Start(t)
	picture := func(name string) {
		if *pictures != "" {
			p.Picture(filepath.Join(*pictures, name+".png"))
		}
	}
	w, _ := fleetInTrouble(t, 200, 30)
	p.Show(1280, 1000, "light")
	openFile(w, p, "--fleet")
	picture("fleet")
	p.Is(`document.querySelectorAll("#matrix a").length`, fmt.Sprint(199*30))
	p.Is(`[...document.querySelectorAll("#problems .mark")].map(e => e.textContent).join()`, "✕ Failed,▼ Degraded,? Silent,? Silent,! Approval")
	p.Is(shownRows+`.slice(0, 48)`, "eu-002 us-003 ap-004 ap-007 ap-001 eu-005 us-006")
	p.Is(`/Ready|✓/.test(document.querySelectorAll("#matrix tbody tr")[2].textContent)`, "false")
	p.Is(`[...document.querySelectorAll("#matrix a")].every(a => /^[^\w\s] .* [A-Z][a-z]+$/.test(a.textContent))`, "true")
	p.Is(pageWidth, "1280")

	// From here on, by keyboard alone.
	p.Press("/", "r", "o", "o", "k", " ", "a", "p", "-", "0", "0")
	p.Is(shownColumns+` + ": " + `+shownRows, "Cluster Report rook: ap-004 ap-007 ap-001")
	p.Press("Escape", "Tab", " ")
	p.Is(shownColumns+` + ": " + `+shownRows, "Cluster Report istio rook shop: eu-002 us-003 ap-004 ap-007 ap-001")
	p.Press(" ")
	for range 20 {
		if p.Eval(`document.activeElement.matches("#matrix a")`) == "false" {
			p.Press("Tab")
		}
	}
	p.Is(focused, "eu-002:cert-manager")
	p.Press(slices.Concat(slices.Repeat([]string{"ArrowDown"}, 3), slices.Repeat([]string{"ArrowRight"}, 7), []string{"Enter"})...)
	for _, text := range []string{
		"rook on ap-001", "1.5.0 installed 1.6.4 under way 1.7.0 later", "Done component operator", "Now hop 1 of 2",
		"hopwise approve rook 1.6.4/next/zone-b --cluster ap-001", "zone-b Pending 1.5.0", "UTC Kubernetes v1.34.3",
	} {
		p.Await(dialogText, text)
	}
	picture("installation")
	p.Press("Escape")
	p.Await(focused, "ap-001:rook")
	p.Eval(`document.querySelector("#matrix [data-panel='eu-005:cilium']").click()`)
	p.Await(dialogText, "window, until 2031-03-08 02:00 UTC What you can do To start now hopwise approve cilium 1.1.0/outside-window --cluster eu-005 Copy Product")
	p.Press("Escape")

	p.Show(820, 1100, "light")
	p.Eval(`scrollTo(0, 0)`)
	p.Is(pageWidth, "820")
	picture("tablet")

	const paper = `getComputedStyle(document.body).backgroundColor`
	p.Is(paper, "rgb(255, 255, 255)")
	p.Show(390, 844, "dark")
	p.Eval(`scrollTo(0, 0)`)
	p.Is(paper, "rgb(15, 19, 25)")
	p.Is(pageWidth, "390")
	picture("phone")
	p.Eval(`document.querySelector("#matrix").scrollIntoView(); document.querySelector("#matrix").scrollTo(250, 0)`)
	picture("phone-matrix")
	p.Eval(`document.querySelector("[data-panel='ap-001:rook']").click()`)
	p.Is(`document.querySelector("dialog").scrollWidth <= document.querySelector("dialog").clientWidth`, "true")
	picture("phone-installation")
	if len(p.Complaints) > 0 || len(p.Requests) != 1 {
		t.Errorf("the page asked for %q, and complained of %q", p.Requests, p.Complaints)
	}
}

func TestTheServedPageStaysCurrentAndShowsTextAsText(t *testing.T) {
	t.Parallel()
	w, status := fleetInTrouble(t, 9, 9)
	p, _, url := serve(t, w)
	p.Press("/", "e", "u", "-")

	const attack = `"'></p></section><img src=x onerror=alert(1)><script>alert(1)</script>; $(reboot)`
	quoted, _ := json.Marshal(attack)
	status.PutReports(map[string]string{"eu-008": report("eu-008", 0, strings.ReplaceAll(`{"name": "shop", "product": X, "target": X,
		"phase": "Waiting", "message": X, "commit": X, "path": [X], "steps": [X], "approvals": [X], "warnings": [X], "waitingFor": X,
		"remedies": [{"purpose": X, "command": ["hopwise", "approve", "shop", X]}], "units": [{"name": X, "state": X, "version": X, "message": X}]}`, "X", string(quoted)))}, nil)
	p.Await(refresh+`document.querySelector("#problems").innerText`, attack)
	p.Is(shownRows+` + " " + document.activeElement.id`, "eu-002 eu-008 eu-005 filter")
	p.Eval(`document.querySelector("[data-panel='eu-008:shop']").click()`)
	p.Is(`document.querySelectorAll("img, script").length`, "1")
	command := p.Eval(`document.querySelector("dialog code").textContent`)
	if got := w.Exec("sh", "-c", `hopwise() { printf '%s\n' "$3"; }; reboot() { echo ran; }; `+command).Want(0).Out; got != attack+"\n" {
		t.Errorf("%s gives hopwise %q", command, got)
	}
	if len(p.Complaints) > 0 {
		t.Errorf("the page complained of %q", p.Complaints)
	}

	for _, c := range []struct {
		method, host string
		want         int
	}{{"GET", "localhost", 200}, {"POST", "localhost", 405}, {"GET", "rebound.invalid", 403}} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, url, nil)
		w.Must(err)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		w.Must(err)
		if response.Body.Close() != nil || response.StatusCode != c.want {
			t.Errorf("%v gives %s", c, response.Status)
		}
	}
}

func TestThePageOfOneClusterAndOfAllContexts(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Run("pause", "shop").Want(0)
	w.Apply(3)
	for _, args := range [][]string{nil, {"--all-contexts"}} {
		w.Run(append([]string{"status", "-o", "html"}, args...)...).
			Want(0, "1 cluster, 1 installation", "<code>hopwise resume shop --cluster test --context ", " --state-namespace $NS-state</code>")
	}
	w.Run("status", "-o", "html", "--watch").Want(2, "--serve")
}
