//go:build flux

package flux

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// estate is a cluster that Flux runs from a repository in its usual layout. Hopwise moves into that same repository.
type estate struct {
	*h.World
	repo        *gitserver.Repo
	controllers []*h.Process
	// key is the file of an age key for import, and recipient its public half.
	key, recipient string
}

var controllers = []string{"source-controller", "kustomize-controller", "helm-controller"}

func program(name string) string { return filepath.Join(os.Getenv("HOPWISE_FLUX_PROGRAMS"), name) }

func newEstate(t *testing.T) *estate {
	e := &estate{World: h.Alone(t), repo: gitserver.New(t)}
	e.Dir = e.repo.Dir
	e.key, e.recipient = e.AgeKey()
	fluxKey, fluxRecipient := e.AgeKey()
	e.writeRepository(fluxRecipient)
	e.repo.Commit(nil)

	for _, name := range controllers {
		e.Kubectl("apply", "--server-side", "-f", program(name+"-crds")+"/")
	}
	e.Kubectl("wait", "--for=condition=Established", "crd", "--all")
	e.Create(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk},
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /disk}}}`)
	e.Kubectl("create", "namespace", "flux-system")
	e.Kubectl("create", "secret", "generic", "sops-age", "-n", "flux-system", "--from-file=age.agekey="+fluxKey)
	e.Kubectl("apply", "-n", "flux-system", "-f", "clusters/prod/flux-system/gotk-sync.yaml")
	e.startControllers()
	e.Eventually(func() error {
		ready := e.Kubectl("get", "kustomizations,helmreleases", "-A", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`)
		if ready != strings.TrimSpace(strings.Repeat("True ", 7)) {
			return fmt.Errorf("Flux is not ready:\n%s", e.Kubectl("get", "kustomizations,helmreleases,gitrepositories,ocirepositories", "-A"))
		}
		return nil
	})
	return e
}

func (e *estate) startControllers() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	e.Must(err)
	storage := listener.Addr().String()
	e.Must(listener.Close())
	for _, name := range controllers {
		args := []string{"RUNTIME_NAMESPACE=flux-system", program(name), "--metrics-addr=0", "--health-addr=0", "--requeue-dependency=1s", "--log-level=error"}
		if name == "source-controller" {
			args = append(args, "--storage-path="+e.T.TempDir(), "--storage-addr="+storage, "--storage-adv-addr="+storage)
		}
		e.controllers = append(e.controllers, e.Start("env", args...))
	}
}

// reconcile has Flux fetch the latest commit, and waits until each of its objects that runs has acted on that.
func (e *estate) reconcile() {
	for _, kind := range []string{"gitrepositories", "kustomizations", "helmreleases"} {
		token := time.Now().Format(time.RFC3339Nano)
		e.Exec(e.Sandbox.Bin("kubectl"), "annotate", kind, "-A", "--all", "--overwrite", "--field-manager=flux", "reconcile.fluxcd.io/requestedAt="+token)
		e.Eventually(func() error {
			states := e.Kubectl("get", kind, "-A", "-o", `jsonpath={range .items[*]}{.metadata.name} {.spec.suspend} {.status.lastHandledReconcileAt}{"\n"}{end}`)
			for state := range strings.Lines(states) {
				if !strings.Contains(state, " true ") && !strings.Contains(state, token) {
					return fmt.Errorf("%s: not reconciled: %s", kind, state)
				}
			}
			return nil
		})
	}
}

// uninstallFlux does what flux uninstall --keep-namespace does: it ends the controllers, takes the finalizers off their
// objects, and deletes the CRDs.
func (e *estate) uninstallFlux() {
	for _, controller := range e.controllers {
		controller.Kill()
	}
	for _, kind := range []string{"kustomizations", "helmreleases", "gitrepositories", "helmrepositories", "ocirepositories", "helmcharts"} {
		objects := e.Kubectl("get", kind, "-A", "-o", `jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}`)
		for object := range strings.FieldsSeq(objects) {
			namespace, name, _ := strings.Cut(object, "/")
			e.Kubectl("patch", kind, name, "-n", namespace, "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
		}
	}
	for _, name := range controllers {
		e.Kubectl("delete", "-f", program(name+"-crds")+"/")
	}
}

// chart writes a chart whose pods have its version as a label. A chart with a subchart cannot be taken from Helm's record.
func (e *estate) chart(name, version string, hasSubchart bool) string {
	dir := filepath.Join(e.T.TempDir(), name)
	files := map[string]string{
		"Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		"values.yaml": "{replicas: 1, password: changeme}",
		"templates/all.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }}, chart: {{ .Chart.Version | replace "+" "_" | quote }} }}
    spec: {containers: [{name: main, image: "{{ .Chart.Name }}:` + version + `"}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }} }, data: {password: {{ .Values.password | b64enc }} }}
`,
	}
	if hasSubchart {
		files["charts/lib/Chart.yaml"] = "{apiVersion: v2, name: lib, version: 1.0.0}"
		files["charts/lib/templates/a.yaml"] = h.ConfigMap("lib", "x")
	}
	for file, content := range files {
		(&h.World{T: e.T, Dir: dir}).Write(file, content)
	}
	return dir
}

// publish serves the chart wiki from a chart repository, and the chart cache from a registry.
func (e *estate) publish() (chartRepository, inRegistry string) {
	dir := e.T.TempDir()
	e.Exec("helm", "package", e.chart("wiki", "1.0.0", false), "-d", dir).Want(0)
	e.Exec("helm", "repo", "index", dir).Want(0)
	files := httptest.NewServer(http.FileServer(http.Dir(dir)))
	e.T.Cleanup(files.Close)

	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	e.T.Cleanup(server.Close)
	address := "oci://" + server.Listener.Addr().String() + "/charts"
	e.Exec("helm", "package", e.chart("cache", "1.0.0", true), "-d", dir).Want(0)
	e.Exec("helm", "push", filepath.Join(dir, "cache-1.0.0.tgz"), address, "--plain-http").Want(0)
	return files.URL, address + "/cache"
}

func kustomization(name, path, more string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  interval: 1h
  retryInterval: 1s
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: %s
  %s
`, name, path, more)
}

func (e *estate) writeRepository(fluxRecipient string) {
	chartRepository, inRegistry := e.publish()
	const decrypts = "decryption: {provider: sops, secretRef: {name: sops-age}}"
	e.repo.Write(map[string]string{
		"clusters/prod/flux-system/gotk-sync.yaml": fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository,
  metadata: {name: flux-system, namespace: flux-system}, spec: {interval: 1h, url: %q, ref: {branch: main}}}
---
`, e.repo.URL) + kustomization("flux-system", "./clusters/prod", ""),
		"clusters/prod/settings.yaml": kustomization("settings", "./settings", decrypts),
		"clusters/prod/apps.yaml":     kustomization("apps", "./apps", "dependsOn: [{name: settings}]"),

		"settings/vars.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-vars, namespace: flux-system}, data: {zone: example.test}}",

		"apps/kustomization.yaml": "resources:\n- namespace.yaml\n- ledger.yaml\n- charts.yaml\n",
		"apps/namespace.yaml":     "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		"apps/charts.yaml":        kustomization("charts", "./apps/charts", "targetNamespace: shop"),
		"apps/ledger.yaml": kustomization("ledger", "./apps/ledger", decrypts+`
  targetNamespace: shop
  dependsOn: [{name: settings}]
  images: [{name: ledger, newTag: "1.4"}]
  patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/revisionHistoryLimit, value: 3}'}]
  postBuild:
    substitute: {replicas: "2"}
    substituteFrom: [{kind: ConfigMap, name: cluster-vars}, {kind: Secret, name: cluster-secrets}]`),

		"apps/ledger/kustomization.yaml": "resources: [ledger.yaml, login.yaml]",
		"apps/ledger/ledger.yaml": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ledger},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  replicas: ${replicas}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
        - name: main
          image: ledger
          env: [{name: HOST, value: "ledger.${zone}"}, {name: TOKEN, value: "${token}"}, {name: SHELL_VAR, value: "$${HOME}"}]
`,

		"apps/charts/wiki.yaml": fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: wiki}, spec: {interval: 1h, url: %q}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: wiki}, spec: {interval: 1h, dependsOn: [{name: cache}],
  chart: {spec: {chart: wiki, version: 1.0.0, sourceRef: {kind: HelmRepository, name: wiki}}}, values: {replicas: 2, password: Tr0ub4dor-wiki}}}
`, chartRepository),
		// A file that says suspend: false undoes a suspend of any field manager.
		"apps/charts/cache.yaml": fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: cache},
  spec: {interval: 1h, url: %q, insecure: true, ref: {tag: 1.0.0},
    layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: cache},
  spec: {interval: 1h, suspend: false, chartRef: {kind: OCIRepository, name: cache}}}
`, inRegistry),
	})
	for file, secret := range map[string]string{
		"settings/secrets.yaml":  "metadata: {name: cluster-secrets, namespace: flux-system}\nstringData: {token: Tr0ub4dor-token}",
		"apps/ledger/login.yaml": "metadata: {name: login}\nstringData: {password: Tr0ub4dor-login}",
	} {
		e.WriteEncrypted(file, "apiVersion: v1\nkind: Secret\n"+secret, fluxRecipient, "--encrypted-regex=^(data|stringData)$")
	}
}
