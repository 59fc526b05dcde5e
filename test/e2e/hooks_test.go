package e2e

import (
	"regexp"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestAnObjectMovesBetweenHookAndOrdinary(t *testing.T) {
	w := world(t)
	settings := func(key string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {" + key + ": x}}"
	}
	chart(w, "1.0.0", h.ConfigMap("a", "1"), settings("one"))
	chart(w, "2.0.0", h.ConfigMap("a", "2"), hook(settings("two"), "pre-install,pre-upgrade", ""))
	chart(w, "3.0.0", h.ConfigMap("a", "3"), settings("three"))
	chart(w, "4.0.0", failingJob, hook(settings("four"), "pre-upgrade", ""))
	chart(w, "5.0.0", h.ConfigMap("a", "5"), hook(settings("five"), "pre-install", ""))
	installed(w)
	uid := string(w.Get(h.ConfigMaps, "settings").GetUID())
	for _, step := range []struct {
		version, key string
		code         int
	}{{"2.0.0", "two", 0}, {"3.0.0", "three", 0}, {"4.0.0", "three", 1}, {"5.0.0", "three", 0}} {
		w.Want("shop: {version: " + step.version + ", onFailure: rollback}")
		w.Apply(step.code)
		w.Has(h.ConfigMaps, "settings", "data", "map["+step.key+":x]")
		w.Has(h.ConfigMaps, "settings", "metadata.uid", uid)
		w.Mark()
		w.Apply(step.code)
		w.WroteNothing()
	}
}

func TestAValueThatOnlyAHookUsesReachesTheCluster(t *testing.T) {
	w := world(t)
	account := hook("{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}", "pre-install,pre-upgrade", "")
	chart(w, "1.0.0", h.ConfigMap("a", "1"), account, hook(h.ConfigMap("settings", "{{ .Values.url }}"), "pre-install,pre-upgrade", ""))
	w.Want("shop: {version: 1.0.0, values: {url: old}}")
	w.Apply(0)
	uid := w.Get("v1/serviceaccounts", "app").GetUID()
	base := w.Commit()
	w.Want("shop: {version: 1.0.0, values: {url: new}}")
	w.Run("render", "--base", base).Want(0, "settings", "v: new")
	w.Apply(0)
	w.Has(h.ConfigMaps, "settings", "data.v", "new")
	w.Has("v1/serviceaccounts", "app", "metadata.uid", string(uid))
}

// follow runs the kubectl command that a message ends a line with.
func follow(w *h.World, r h.Result) {
	w.T.Helper()
	command := regexp.MustCompile(`(?m): kubectl (.*)$`).FindStringSubmatch(r.Out)
	if command == nil {
		w.T.Fatalf("there is no command in: %s", r.Out)
	}
	w.Kubectl(strings.Fields(strings.ReplaceAll(command[1], "'", ""))...)
}

func TestAHookReplacesNoStrangersObject(t *testing.T) {
	w := world(t)
	chart(w, "1.0.0", h.ConfigMap("a", "1"))
	chart(w, "2.0.0", h.ConfigMap("a", "2"), hook(h.ConfigMap("theirs", "hook"), "post-upgrade", ""), hook(h.Job("left", "new"), "pre-upgrade", ""))
	installed(w)
	w.Create(h.ConfigMap("theirs", "mine"), hook(h.Job("left", "old"), "pre-upgrade", ""))
	refusal := w.Apply(1, "Blocked", "ConfigMap $NS/theirs exists, and belongs to someone else")
	w.WroteNothing()
	w.Has(h.ConfigMaps, "theirs", "data.v", "mine")
	follow(w, refusal)
	w.Apply(0)
	w.Has(h.Jobs, "left", h.Image, "new")
}

func TestARollbackRunsItsHooksOrWarns(t *testing.T) {
	for name, down := range map[string]string{"with": "pre-rollback", "without": "test"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			for version, main := range map[string]string{"1.0.0": h.ConfigMap("a", "1"), "2.0.0": failingJob} {
				chart(w, version, main, hook(h.Job("up", "up:"+version), "pre-upgrade", ""), hook(h.Job("down", "down:"+version), down, ""))
			}
			installed(w)
			w.Want("shop: {version: 2.0.0, onFailure: rollback}")
			r := w.Apply(1, "rolled back")
			if warned := strings.Contains(r.Out, "Job "+w.NS+"/up, and 1.0.0 has no rollback hook"); warned != (name == "without") {
				t.Fatalf("it said: %s", r.Out)
			}
			if name == "with" {
				w.Has(h.Jobs, "down", h.Image, "down:1.0.0")
			}
		})
	}
}

func TestPodsThatNeedAPostInstallHook(t *testing.T) {
	w := world(t)
	chart(w, "1.0.0", web("", "serviceAccountName: late,", ""), hook("{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}", "post-install", ""))
	w.Write("releases/shop/1.0.0/release.yaml", brief)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "post-install hook ServiceAccount $NS/late", "waitBeforeHooks: false")
	w.Write("releases/shop/1.0.0/release.yaml", "components: [{name: app, waitBeforeHooks: false}]")
	w.Apply(0)
	w.Has(h.Deployments, "web", "status.readyReplicas", "1")
}

func TestGeneratedHooksAndJobsNamedByRevisionRunInEachHop(t *testing.T) {
	w := world(t)
	generated := hook(strings.Replace(h.Job("x", "x"), "name: x", "generateName: hook-", 1), "pre-upgrade", "")
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		chart(w, version, h.Job(`"sync-{{ .Release.Revision }}"`, "x"), generated, generated)
	}
	w.Write("releases/shop/3.0.0/release.yaml", "upgradeFrom: '>=2.0.0'")
	installed(w)
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0)
	w.WroteInOrder("patch jobs/sync-2", "patch jobs/sync-3")
	if n := w.Wrote("patch jobs/hook-"); n != 4 {
		t.Errorf("%d hooks ran", n)
	}
}

func TestArgoHooksAndWavesInPlainManifests(t *testing.T) {
	w := world(t)
	argo := func(manifest, annotation string) string {
		return h.With(manifest, "annotations: {argocd.argoproj.io/"+annotation+"}")
	}
	w.Release("shop/1.0.0", "", argo(h.ConfigMap("late", "1"), "sync-wave: '1'"), h.Job("middle", "x"),
		argo(h.Job("migrate", "x"), "hook: PreSync"), hook(h.Job("wipe", "x"), "pre-delete", ""))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.WroteInOrder("patch jobs/migrate", "patch jobs/middle", "patch configmaps/late")
	w.Gone(h.Jobs, "wipe")
	w.Want("shop: {absent: true}")
	w.Apply(0)
	w.Get(h.Jobs, "wipe")
}
