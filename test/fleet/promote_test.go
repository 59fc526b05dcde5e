package fleet

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

// stages is a fleet of three control planes, each with an agent. Dev reports over SSH, and the others over HTTPS.
type stages struct {
	dev, staging, prod *h.World
	git                *gitserver.Repo
	// ci has the repository, and no cluster.
	ci *h.World
}

func newStages(t *testing.T) *stages {
	s := &stages{dev: h.Alone(t), staging: h.Alone(t), prod: h.Alone(t), git: gitserver.New(t)}
	status := gitserver.ForReports(t)
	s.ci = desk(t, s.git.Dir)
	sshURL, identity, hosts := status.SSH()
	httpsURL, authority := status.HTTPS()
	status.Require("hunter2")
	home := desk(t, t.TempDir())
	home.Write(".ssh/id_ed25519", string(identity))
	home.Write(".ssh/known_hosts", string(hosts))
	home.Write("ca.crt", string(authority))
	for name, value := range map[string]string{
		"HOME": home.Dir, "SSH_AUTH_SOCK": "", "SSL_CERT_FILE": home.Dir + "/ca.crt",
		"HOPWISE_REPORTS_PASSWORD": "hunter2", "HOPWISE_REPORTS_URL": httpsURL,
	} {
		t.Setenv(name, value)
	}

	s.ci.Write("releases/shop/product.yaml", "defaults: {rules: [{select: {kind: Deployment}, ignore: [/spec/replicas]}]}") // As for an autoscaler.
	s.ci.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	s.ci.Release("shop/2.0.0", "components: [{name: shop, timeout: 20s}]")
	s.ci.Release("shop/3.0.0", "actions: [{name: migrate, job: migrate.yaml}]")
	for _, release := range []string{"2.0.0", "3.0.0"} {
		s.ci.Write("releases/shop/"+release+"/web.yaml.tmpl", h.Deployment("web", "{{ .Values.image | default `web:2` }}"))
	}
	s.ci.Write("releases/shop/3.0.0/migrate.yaml", h.Job("migrate", "fails"))
	const shop = "products:\n  shop: {version: 1.0.0}\n"
	s.ci.Write("streams/dev.yaml", shop)
	s.ci.Write("streams/staging.yaml", "promotion: {from: dev.yaml, soak: 3s, carry: true}\n"+shop)
	s.ci.Write("streams/prod.yaml", "promotion: {from: staging.yaml, soak: 3s, carry: true}\n"+shop)
	const cluster = "extends: [%s.yaml]\nreports: {repo: '%s', secret: status, every: 5s}\n"
	s.ci.Write("clusters/dev.yaml", fmt.Sprintf(cluster, "../streams/dev", sshURL))
	s.ci.Write("clusters/eu.yaml", fmt.Sprintf(cluster, "../streams/staging", httpsURL))
	s.ci.Write("clusters/eu/prod.yaml", fmt.Sprintf(cluster, "../../streams/prod", httpsURL))
	s.git.Commit(nil)
	overHTTPS := map[string][]byte{"password": []byte("hunter2"), "ca.crt": authority}
	putSecret(s.dev, "status", map[string][]byte{"identity": identity, "known_hosts": hosts})
	putSecret(s.staging, "status", overHTTPS)
	putSecret(s.prod, "status", overHTTPS)
	return s
}

func (s *stages) launch() {
	for name, w := range map[string]*h.World{"dev": s.dev, "eu": s.staging, "eu/prod": s.prod} {
		(&rig.Rig{World: w, Git: s.git}).Launch("--cluster", name)
	}
}

// promote does what the scheduled job does, until a run says a text.
func (s *stages) promote(code int, text string) {
	s.ci.T.Helper()
	awaitRun(s.ci, code, text, "promote")
	s.git.Commit(nil)
}

// churn evicts and adds pods of the product until the test ends, as a drain and an autoscaler do. It counts its rounds.
func churn(t *testing.T, w *h.World) *atomic.Int64 {
	var churned atomic.Int64
	var churning sync.WaitGroup
	t.Cleanup(churning.Wait)
	churning.Go(func() {
		for i := 0; t.Context().Err() == nil; i++ {
			script := fmt.Sprintf(`kubectl scale deployment/web --replicas %d && kubectl wait deployment/web --for condition=Available --timeout 5s &&
				pod=$(kubectl get pods -o jsonpath='{.items[0].metadata.name}') &&
				echo '{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "'$pod'"}}' |
				kubectl create --raw /api/v1/namespaces/shop/pods/$pod/eviction -f - && sleep 1`, 3+i%2)
			if w.Exec("sh", "-c", strings.ReplaceAll(script, "kubectl ", "kubectl -n shop ")).Code == 0 {
				churned.Add(1)
			}
		}
	})
	return &churned
}

func TestChangesGoFromDevToProdByPromoteAlone(t *testing.T) {
	s := newStages(t)
	receiver := rig.NewReceiver(t)
	putSecret(s.dev, "ops", map[string][]byte{"address": []byte(receiver.URL)})
	s.ci.Edit("clusters/dev.yaml", "reports:", "notify: [{type: generic, secret: ops, events: [failed]}]\nreports:")
	s.git.Commit(nil)
	s.launch()
	s.ci.Run("lint").Want(0, " 0 errors")
	for _, cluster := range []string{"dev", "eu", "eu/prod"} {
		awaitRun(s.ci, 0, " "+cluster+" shop 1.0.0 1.0.0 Ready", "status", "--fleet")
	}
	s.ci.Run("trust", "--all").Want(0, "clusters/eu/prod.yaml now has the key SHA256:")
	s.promote(0, "nothing is pending")
	rounds := []*atomic.Int64{churn(t, s.dev), churn(t, s.staging)}

	s.ci.Edit("streams/dev.yaml", "1.0.0", "2.0.0")
	s.ci.Run("promote").Want(3, "waits for 2.0.0", "dev: it is at 1.0.0")
	s.git.Commit(nil)
	s.promote(0, "streams/staging.yaml: shop: promoted from 1.0.0 to 2.0.0")
	s.prod.Took("shop", "install 1.0.0")
	s.promote(0, "streams/prod.yaml: shop: promoted from 1.0.0 to 2.0.0")
	s.prod.AwaitStatus("shop", api.PhaseReady, "2.0.0")

	image := func(w *h.World) string {
		return w.Kubectl("get", "-n", "shop", "deployment/web", "-o", "jsonpath={.spec.template.spec.containers[0].image}")
	}
	s.ci.Edit("streams/dev.yaml", "2.0.0}", "2.0.0, values: {image: 'web:2.1'}}")
	s.git.Commit(nil)
	s.promote(0, "streams/staging.yaml: shop: promoted the new values.image at 2.0.0")
	s.promote(0, "streams/prod.yaml: shop: promoted the new values.image at 2.0.0")
	s.prod.Eventually(func() error {
		if got := image(s.prod); !strings.HasSuffix(got, "web:2.1") {
			return errors.New(got)
		}
		return nil
	})

	// Only staging has a policy against the second change.
	s.staging.Write("policy.yaml", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: pods}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: "!object.spec.containers[0].image.endsWith('2.2')"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: pods},
  spec: {policyName: pods, validationActions: [Deny]}}`)
	s.staging.Kubectl("apply", "-f", "policy.yaml")
	s.ci.Edit("streams/dev.yaml", "web:2.1", "web:2.2")
	s.git.Commit(nil)
	s.promote(0, "streams/staging.yaml: shop: promoted the new values.image at 2.0.0")
	s.promote(1, "streams/prod.yaml: shop: stays at 2.0.0, as the new values.image has failed on an early cluster")
	if got := s.git.Git("log", "--oneline", "-S", "web:2.2", "--", "streams/prod.yaml"); got != "" || !strings.HasSuffix(image(s.prod), "web:2.1") {
		t.Errorf("the change has reached prod: %s", got)
	}
	if rounds[0].Load() == 0 || rounds[1].Load() == 0 {
		t.Error("no pod was evicted")
	}

	s.ci.Edit("streams/dev.yaml", "2.0.0", "3.0.0")
	s.git.Commit(nil)
	s.promote(1, "dev: shop is Failed on 3.0.0")
	const retry = "hopwise retry shop --cluster dev"
	awaitRun(s.ci, 0, "MESSAGE dev shop 2.0.0 3.0.0 Failed", "status", "--fleet").Want(0, "shop on dev: to run it again: "+retry)
	s.ci.Run("status", "--fleet", "-o", "html").Want(0, "<code>"+retry+"</code>")
	if got := s.git.Git("grep", "-l", "3.0.0", "HEAD", "--", "streams"); got != "HEAD:streams/dev.yaml" {
		t.Errorf("3.0.0 is in %s", got)
	}
	if told := receiver.Await(s.dev, "failed"); told[0].Cluster != "dev" || told[0].Command != retry {
		t.Errorf("the receiver was told %+v", told)
	}
	s.prod.Took("shop", "install 1.0.0", "upgrade 2.0.0", "change 2.0.0")
}

// twoStages has the cluster test, which the stream stable follows.
func twoStages(t *testing.T) (*rig.Rig, *gitserver.Repo) {
	t.Parallel()
	r := rig.New(h.New(t))
	status := gitserver.ForReports(t)
	for _, v := range []string{"1", "2", "3"} {
		r.Release("shop/"+v+".0.0", "", h.ConfigMap("a", v))
	}
	r.Write("clusters/test.yaml", reportsTo(status)+"products: {shop: {version: 1.0.0}}")
	r.Write("streams/stable.yaml", "promotion: {from: ../clusters/test.yaml}\nproducts: {shop: {version: 1.0.0}}")
	return r, status
}

func TestUpgradesGoOnWhileTheStatusRepositoryIsDown(t *testing.T) {
	r, status := twoStages(t)
	r.Push()
	status.Fail()
	agent := r.Launch()
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	agent.Await("cannot report")
	r.Edit("clusters/test.yaml", "1.0.0", "2.0.0")
	r.Run("promote").Want(3, "test: the status repository cannot be read", "503")
	r.Run("status", "--fleet").Want(0, "unreachable")

	// A server that hangs is worse than one that refuses.
	asked := make(chan bool, 100)
	release := make(chan bool)
	status.Intercept(func(git http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			asked <- true
			select {
			case <-release:
				git.ServeHTTP(w, request)
			case <-request.Context().Done():
			}
		})
	})
	<-asked
	r.Push()
	r.AwaitStatus("shop", api.PhaseReady, "2.0.0")
	status.Intercept(nil)
	close(release)
	awaitRun(r.World, 0, "now has the key", "trust", "test")
	awaitRun(r.World, 0, "promoted from 1.0.0 to 2.0.0", "promote")
}

func TestApplyReportsAtEachRun(t *testing.T) {
	r, status := twoStages(t)
	r.Edit("clusters/test.yaml", "{version: 1.0.0}", "{version: 2.0.0, values: {k: s3cret-value}}")
	r.Run("apply", "--dry-run").Want(0)
	r.Run("promote").Want(3, "there is no branch status/test")
	r.Edit("streams/stable.yaml", "1.0.0}", "1.0.0, values: {k: s3cret-value}}")
	r.Apply(0, "to let promote count it: hopwise trust test")
	r.Run("promote").Want(3, "hopwise trust test")
	r.Run("trust", "test").Want(0)
	pushed := status.Git("show", "status/test:report.json")
	if strings.Contains(pushed, "s3cret") || !strings.Contains(pushed, `"kubernetes":"v1.`) {
		t.Errorf("the report is %s", pushed)
	}
	r.Run("promote", "streams/stable.yaml", "--dry-run").Want(0, "promoted from 1.0.0 to 2.0.0", "no file was edited")
	r.Run("promote", "--dry-run", "-o", "markdown").Want(0, "Promote shop 2.0.0\n\n- **shop** in streams/stable.yaml: promoted", "  - soaked on test for ")
	r.Run("promote", "--again=shpo").Want(2, "shop")
	r.Run("promote", "streams/stabel.yaml").Want(1, "streams/stable.yaml")

	r.Edit("streams/stable.yaml", "test.yaml}", "test.yaml, soak: 48h}")
	r.Run("promote").Want(3, "until the first reports after 20", "test: it is healthy at 2.0.0, and soaks until 20")
	r.Edit("streams/stable.yaml", ", soak: 48h", "")
	r.Release("shop/2.0.0", "", h.ConfigMap("a", "corrected"))
	r.Run("promote").Want(3, "with other files")
	r.Apply(0)
	r.Edit("clusters/test.yaml", "2.0.0", "3.0.0")
	status.Fail()
	r.Apply(0, "warning: the report was not pushed", "Ready at 3.0.0")
	status.Intercept(nil)
	r.Run("promote", "-o", "json").Want(0, `"state": "promoted"`, `"to": "2.0.0"`)
	if got := status.Git("rev-list", "--all", "--count"); got != "1" {
		t.Errorf("the status repository has %s commits", got)
	}
}

func TestASoakGoesOnWhileTheNextHopWaits(t *testing.T) {
	r, _ := twoStages(t)
	r.Release("shop/2.0.0", "", h.Deployment("web", "web:2"))
	r.Edit("clusters/test.yaml", "1.0.0", "2.0.0")
	r.Apply(0)
	r.Run("trust", "test").Want(0)
	r.Edit("clusters/test.yaml", "products: {shop: {version: 2.0.0}}",
		"freezes: [{from: 2000-01-01, until: 2999-01-01, reason: stocktaking}]\nproducts: {shop: {version: 3.0.0}}")
	r.Edit("streams/stable.yaml", "test.yaml}", "test.yaml, soak: 48h}")
	r.Apply(3, "stocktaking")
	r.Run("promote").Want(3, "test: it is healthy at 2.0.0, and soaks until 20")

	r.Kubectl("rollout", "pause", "deployment/web")
	r.Kubectl("set", "env", "deployment/web", "DEBUG=1")
	receiver := rig.NewReceiver(t)
	putSecret(r.World, "ops", map[string][]byte{"address": []byte(receiver.URL)})
	r.Edit("clusters/test.yaml", "freezes:", "notify: [{type: generic, secret: ops, events: [degraded]}]\nfreezes:")
	r.Apply(3, "2.0.0 is unhealthy", "stocktaking")
	r.Kubectl("patch", "installation", "shop", "-n", r.State, "--subresource=status", "--type=json", "-p", fmt.Sprintf(
		`[{"op": "replace", "path": "/status/conditions/%d/lastTransitionTime", "value": "2020-01-01T00:00:00Z"}]`,
		slices.IndexFunc(r.Status("shop").Conditions, func(c metav1.Condition) bool { return c.Type == "Degraded" })))
	r.Apply(3, "2.0.0 is unhealthy") // By now it has lasted.
	receiver.Await(r.World, "degraded")
	r.Edit("streams/stable.yaml", ", soak: 48h", "")
	r.Run("promote").Want(1, "stays at 1.0.0", "shop is Degraded on 2.0.0")
	r.Run("status", "--fleet", "-o", "json").Want(0, `"degraded": true`)
}
