package frozen

import (
	"encoding/json"
	"strings"
	"syscall"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// upgradeItself has the released agent take the commit to this version. No container runs in the
// sandbox, so the test does what the new pods would: it ends the old process, and starts the new one.
func upgradeItself(w *h.World, released, version string) {
	const image = "registry.example.com/hopwise"
	var own struct{ Version string }
	w.Must(json.Unmarshal([]byte(w.Run("version", "-o", "json").Want(0).Out), &own))
	repo := gitserver.New(w.T)
	w.Dir = repo.Dir
	writeProducts(w)
	w.Copy("../../releases/hopwise", "releases/hopwise")
	others := "  at-rest: {namespace: $NS-at-rest, version: 1.0.0}\n  failed-hook: {namespace: $NS-failed-hook, version: 1.0.0}\n"
	w.Write("clusters/test.yaml", "products:\n"+others)
	w.Commit()
	printed := w.Exec(released, "bootstrap", "--state-namespace", w.State, "--repo", repo.URL, "--image", image).Want(0).Out
	_, entry, _ := strings.Cut(printed, "\n\n")
	w.Write("clusters/test.yaml", entry+others)
	w.Commit()
	old := w.Start(released, "agent", "--state-namespace", w.State, "--interval=100ms")
	w.AwaitStatus("hopwise", api.PhaseReady, version)
	w.AwaitStatus("at-rest", api.PhaseReady, "1.0.0")
	w.AwaitStatus("failed-hook", api.PhaseReady, "1.0.0")

	w.Mark()
	w.Edit("clusters/test.yaml", "version: "+version, "version: "+own.Version)
	w.Commit()
	w.AwaitField(h.Deployments, w.State+"/hopwise", h.Image, image+":"+own.Version)
	old.Signal(syscall.SIGTERM)
	w.Agent()
	commit := w.Commit()
	for _, name := range []string{"hopwise", "at-rest", "failed-hook"} {
		w.AwaitField(h.Installations, w.State+"/"+name, "status.commit", commit)
	}
	w.AwaitStatus("hopwise", api.PhaseReady, own.Version)
	hops := []string{"adopt " + version}
	if own.Version != version { // Until the next release, this program has the version of the last.
		hops = append(hops, "upgrade "+own.Version)
	}
	w.Took("hopwise", hops...)
	for _, product := range []string{"at-rest", "failed-hook"} {
		w.AwaitStatus(product, api.PhaseReady, "1.0.0")
		w.Took(product, "install 1.0.0")
		for _, r := range w.Requests() {
			if r.IsWrite() && r.Namespace == w.NS+"-"+product {
				w.T.Errorf("%s is not left alone: %s %s", product, r.Verb, r.URI)
			}
		}
	}
}
