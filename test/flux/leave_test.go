//go:build flux

// Package flux leaves a cluster that Flux's real controllers run, by the steps that import prints.
package flux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// step is one of those that import prints.
type step struct {
	sentence string
	lines    []string
}

var stepStart = regexp.MustCompile(`^  \d+\. (.*)`)

// importAll runs import, and returns the steps that it says are left.
func (e *estate) importAll() (steps []step) {
	printed := e.Run("import", "--all", "--cluster=prod", "--age", e.recipient).Want(0)
	if strings.Contains(printed.Out, "Tr0ub4dor") || strings.Contains(printed.Out, "differs") || strings.Contains(printed.Out, "Left with") {
		e.T.Fatalf("import has printed:\n%s", printed.Out)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(printed.Out), "\n") {
		if match := stepStart.FindStringSubmatch(line); match != nil {
			steps = append(steps, step{sentence: match[1]})
		} else if len(steps) > 0 {
			steps[len(steps)-1].lines = append(steps[len(steps)-1].lines, strings.TrimSpace(line))
		}
	}
	return steps
}

// files says where the repository has each of Flux's objects.
var files = map[string]string{
	"HelmRelease shop/wiki": "apps/charts/wiki.yaml", "HelmRelease shop/cache": "apps/charts/cache.yaml",
	"Kustomization flux-system/ledger": "apps/ledger.yaml", "Kustomization flux-system/settings": "clusters/prod/settings.yaml",
}

// follow takes a step to the letter, and then lets Flux have its turn. It returns the result of the step's last command.
func (e *estate) follow(s step) (last h.Result) {
	switch {
	case strings.HasPrefix(s.sentence, "Remove these from"):
		for _, line := range s.lines {
			if line == "the item settings, from the dependsOn of Kustomization flux-system/apps" {
				e.Edit("clusters/prod/apps.yaml", "dependsOn: [{name: settings}]", "")
				continue
			}
			object, _, _ := strings.Cut(line, ",")
			if files[object] == "" {
				e.T.Fatalf("the repository has no %s", line)
			}
			e.Remove(files[object])
		}
		e.Write("apps/kustomization.yaml", "resources:\n- namespace.yaml\n- charts.yaml\n")
		e.Write("apps/charts/kustomization.yaml", "resources: []\n")
		e.repo.Commit(nil)
	case strings.HasPrefix(s.sentence, "Remove Flux."):
		if !slices.Equal(s.lines, []string{"flux uninstall --keep-namespace"}) {
			e.T.Fatalf("Flux is removed by %q", s.lines)
		}
		e.uninstallFlux()
		return last
	default:
		for _, line := range s.lines {
			line = strings.ReplaceAll(line, "KEY-FILE", e.key)
			last = e.Exec("bash", "-c", fmt.Sprintf("set -o pipefail; export PATH=%q:$PATH HOME=%q; %s", e.Sandbox.Bin(""), e.T.TempDir(), line))
			if !strings.HasPrefix(line, "hopwise apply") {
				last.Want(0)
			}
		}
	}
	e.reconcile()
	return last
}

// identities lists what must outlive the move: each object with its UID, and each password.
func (e *estate) identities() string {
	const each = `jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.metadata.deletionTimestamp} {.data}{"\n"}{end}`
	return e.Kubectl("get", "deployments,replicasets,pods,persistentvolumeclaims,configmaps,secrets", "-n", "shop", "-l", "owner!=helm", "-o", each) +
		e.Kubectl("get", "namespace/shop", "configmap/cluster-vars", "secret/cluster-secrets", "-n", "flux-system", "-o", each)
}

// settled returns the identities, once every pod exists.
func (e *estate) settled() string {
	for _, name := range []string{"ledger", "wiki", "cache"} {
		e.Kubectl("rollout", "status", "-n", "shop", "deployment/"+name)
	}
	return e.identities()
}

func (e *estate) isUntouched(before string) {
	e.T.Helper()
	if after := e.identities(); after != before {
		e.T.Fatalf("the objects were\n%s\nand are\n%s", before, after)
	}
}

func TestLeavingFlux(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	before := e.settled()
	for _, s := range e.importAll() {
		if result := e.follow(s); strings.HasPrefix(s.sentence, "Commit") {
			result.Want(0, "ledger: finished the adoption", "cache: finished the adoption")
		}
	}
	// The rest of Flux's files go too, among them the Namespace's.
	e.Remove("clusters/prod/apps.yaml")
	e.repo.Commit(nil)
	e.reconcile()
	e.reconcile()
	last := e.importAll()
	if len(last) == 0 || !strings.HasPrefix(last[len(last)-1].sentence, "Remove Flux.") {
		t.Fatalf("the last steps are %v", last)
	}
	for _, s := range last {
		e.follow(s)
	}
	e.Run("import", "wiki", "ledger").Want(0, "Hopwise runs what", "No step is left")
	e.Run("lint").Want(0, " 0 errors", " 0 warnings")
	if product := e.Exec("cat", "releases/wiki/product.yaml").Want(0).Out; !strings.Contains(product, "cache: ") {
		t.Errorf("wiki does not require cache:\n%s", product)
	}
	if result := e.Apply(0); strings.Contains(result.Out+result.Err, "warning") {
		t.Errorf("a warning is left:\n%s%s", result.Out, result.Err)
	}
	e.isUntouched(before)

	for _, name := range []string{"wiki", "cache"} {
		e.Run("add", name, "2.0.0", e.chart(name, "2.0.0", name == "cache")).Want(0)
		e.Edit("clusters/prod.yaml", name+":\n    version: 1.0.0", name+":\n    version: 2.0.0")
	}
	e.Edit("settings/vars.yaml", "example.test", "other.test")
	e.Apply(0, "wiki: Ready at 2.0.0", "cache: Ready at 2.0.0")
	e.Apply(0)
	env := e.Kubectl("get", "deployment/ledger", "-n", "shop", "-o", "jsonpath={.spec.template.spec.containers[0].env[*].value}")
	if want := "ledger.other.test Tr0ub4dor-token ${HOME}"; env != want {
		t.Errorf("ledger has %q, want %q", env, want)
	}
	e.Has(h.Secrets, "shop/wiki", "data.password", "VHIwdWI0ZG9yLXdpa2k=")
}

// TestLeavingOutAStep wants a refusal or a warning from the adoption, and no loss up to there.
func TestLeavingOutAStep(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		leftOut string
		code    int
		want    string
	}{
		{"Give the agent the key", 1, "values/prod/wiki.sops.yaml"},
		{"Create the Secrets", 1, "apps/ledger/login.yaml"},
		{"Keep the old tool from", 0, "Kustomization flux-system/apps could still delete Namespace shop"},
		{"Stop the old tool", 1, "HelmRelease shop/wiki still reconciles"},
		{"Once it is Ready", 0, "Helm still has its own record"},
		{"Remove these from", 0, "Kustomization flux-system/ledger is suspended"},
	} {
		t.Run(c.leftOut, func(t *testing.T) {
			t.Parallel()
			e := newEstate(t)
			before := e.settled()
			steps := e.importAll()
			isLeftOut := func(s step) bool { return strings.HasPrefix(s.sentence, c.leftOut) }
			for _, s := range slices.DeleteFunc(steps, isLeftOut) {
				if result := e.follow(s); strings.HasPrefix(s.sentence, "Commit") && result.Code != 0 {
					break
				}
			}
			e.Apply(c.code, c.want)
			e.isUntouched(before)
		})
	}
}

// TestLeavingOutTheAdoption goes on to remove Flux's files. Nothing manages the objects then, but none is deleted.
func TestLeavingOutTheAdoption(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	before := e.settled()
	for _, s := range e.importAll() {
		if !strings.HasPrefix(s.sentence, "Commit") {
			e.follow(s)
		}
	}
	e.reconcile()
	e.isUntouched(before)
	e.Apply(1, "an old owner cannot be found in this cluster")
}

func TestASuspendByPlainKubectlIsRefusedAndUndone(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	for _, s := range e.importAll() {
		if strings.HasPrefix(s.sentence, "Stop the old tool") {
			break
		}
		e.follow(s)
	}
	e.Kubectl("patch", "helmrelease/wiki", "-n", "shop", "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	e.Run("apply", "wiki").Want(1, "Flux is going to undo its suspend")
	e.reconcile()
	e.Has("helm.toolkit.fluxcd.io/v2/helmreleases", "shop/wiki", "spec.suspend", "")
}
