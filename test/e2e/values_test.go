package e2e

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestValuesThatLoseTheirEffectWaitForApproval(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("store/1.0.0", "")
	w.Write("releases/store/1.0.0/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0}")
	w.Write("releases/store/1.0.0/templates/a.yaml", h.ConfigMap("a", "{{ .Values.target }}{{ if .Values.off }}x{{ end }}"))
	w.Release("store/2.0.0", "", h.ConfigMap("a", "none"))
	w.Want("store: {version: 1.0.0, values: {target: s3, 'off': false, typo: 1}}")
	w.Apply(0)

	w.Mark()
	w.Want("store: {version: 2.0.0, values: {target: s3, typo: 1}}")
	w.Apply(3, "reads none of these values, which have had an effect until now: target\n", "hopwise approve store 2.0.0/values")
	w.Remove("releases/store/1.0.0") // The record knows what that release read.
	w.Apply(3, "until now: target\n")
	w.WroteNothing()
	w.Run("approve", "store", "2.0.0/values").Want(0)
	w.Apply(0)
	w.Has(h.ConfigMaps, "a", "data.v", "none")

	w.Release("store/3.0.0", "", h.ConfigMap("a", "3"))
	w.Want("store: {version: 3.0.0, values: {target: s3, typo: 1}}")
	w.Apply(0)
}

func TestValuesThatHadNoEffectNeedNoApproval(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("store/1.0.0", "")
	w.Write("releases/store/1.0.0/a.yaml.tmpl", h.ConfigMap("a", "{{ if .Values.psp }}x{{ end }}{{ .Values.size }}"))
	w.Release("store/2.0.0", "", h.ConfigMap("a", "2"))
	w.Want("store: {version: 1.0.0, values: {psp: false}, valuesFor: [{versions: 1.x, values: {size: 1}}]}")
	w.Apply(0)
	w.Edit("clusters/test.yaml", "1.0.0", "2.0.0")
	w.Apply(0)
}

func TestAKeptSecretGivesItsPasswordToTheNextInstall(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("db/1.0.0", "rules: [{select: {kind: Secret}, prune: never}]")
	w.Write("releases/db/1.0.0/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
	w.Write("releases/db/1.0.0/templates/a.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {p: {{ randAlpha 12 }} }}")
	w.Want("db: {version: 1.0.0}")
	w.Apply(0)
	password := h.Field(w.Get(h.Secrets, "login"), "data.p")
	w.Want("db: {version: 1.0.0, absent: true}")
	w.Apply(0)
	w.Want("db: {version: 1.0.0}")
	w.Apply(0)
	w.Has(h.Secrets, "login", "data.p", password)
}

func TestCiphertextIsDecryptedOrRefused(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keyFile, recipient := w.AgeKey()
	apply := func() h.Result { return w.Exec("env", "SOPS_AGE_KEY_FILE="+keyFile, "hopwise", "apply") }
	encrypted := func(name, content string, flags ...string) string {
		w.WriteEncrypted("scratch/"+name, content, recipient, flags...)
		return w.Exec("cat", "scratch/"+name).Want(0).Out
	}
	secret := func(name string) string {
		return encrypted(name+".yaml", "{apiVersion: v1, kind: Secret, metadata: {name: "+name+"}, stringData: {p: hunter2}}", "--encrypted-regex=^stringData$")
	}
	token := base64.StdEncoding.EncodeToString([]byte(encrypted("token", "hunter2")))
	w.Release("shop/1.0.0", "", secret("first"), secret("joined"), "{apiVersion: v1, kind: Secret, metadata: {name: inside}, data: {p: "+token+"}}")
	w.Want("shop: {version: 1.0.0}")
	apply().Want(0)
	for _, name := range []string{"first", "joined", "inside"} {
		w.Has(h.Secrets, name, "data.p", base64.StdEncoding.EncodeToString([]byte("hunter2")))
	}

	w.Mark()
	w.Write("releases/shop/1.0.0/more.yaml", strings.Replace(secret("old"), "name: old", "name: renamed", 1))
	apply().Want(1, "sops --rotate --in-place --ignore-mac")
	w.Exec("env", "SOPS_AGE_KEY_FILE="+keyFile, "sops", "--rotate", "--in-place", "--ignore-mac", "releases/shop/1.0.0/more.yaml").Want(0)
	w.Exec("env", "SOPS_AGE_KEY_FILE="+keyFile, "hopwise", "apply", "--dry-run").Want(0)
	w.Write("releases/shop/1.0.0/more.yaml", h.ConfigMap("a", regexp.MustCompile(`ENC\[.*?\]`).FindString(secret("a"))))
	apply().Want(1, "ConfigMap", "still encrypted")
	w.Remove("releases/shop/1.0.0/more.yaml")

	w.Write("releases/shop/1.0.0/left.sops.yaml", h.ConfigMap("a", "hunter2"))
	w.Run("lint").Want(1, "left.sops.yaml", "in the clear")
	w.Remove("releases/shop/1.0.0/left.sops.yaml")
	w.Write("releases/shop/1.0.0/objects.yaml", "")
	w.Write("releases/shop/1.0.0/a.yaml", h.ConfigMap("a", "1"))
	apply().Want(1, "objects.yaml", "is empty now")
	w.WriteEncrypted("clusters/test.yaml", "products: {shop: {version: 1.0.0, values: {password: hunter2}}}", recipient, "--encrypted-regex=^password$")
	apply().Want(1, "valuesFiles")
	w.WroteNothing()
}

func TestRotatingAKeyDoesNotRetryAHop(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keyFile, recipient := w.AgeKey()
	withKey := func(args ...string) h.Result {
		return w.Exec("env", append([]string{"SOPS_AGE_KEY_FILE=" + keyFile}, args...)...)
	}
	w.Release("shop/1.0.0", "", h.Deployment("web", "example.test/web:1"))
	w.Release("shop/2.0.0", "components: [{name: all, timeout: 1s}]", h.Deployment("web", "example.test/never-starts:2"))
	const file = "releases/shop/2.0.0/login.yaml"
	w.WriteEncrypted(file, "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {p: hunter2}}", recipient, "--encrypted-regex=^stringData$")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0, onFailure: rollback}")
	withKey("hopwise", "apply").Want(1)
	w.Mark()
	withKey("sops", "rotate", "--in-place", file).Want(0)
	withKey("hopwise", "apply").Want(1, "hopwise retry")
	w.WroteNothing()
}

func TestAPasswordThatAChartRenamesWaitsForApproval(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for version, data := range map[string]string{
		"1.0.0": "p: {{ .Values.auth.password }}, a: {{ randAlphaNum 16 }}",
		"2.0.0": "p: {{ .Values.auth.adminPassword | default \"changeme\" }}, b: {{ randAlphaNum 16 }}, c: {{ randAlphaNum 16 }}",
	} {
		w.Release("db/"+version, "")
		w.Write("releases/db/"+version+"/Chart.yaml", "{apiVersion: v2, name: db, version: "+version+"}")
		w.Write("releases/db/"+version+"/templates/a.yaml",
			"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {u: {{ .Values.auth.user }}, "+data+" }}")
	}
	w.Want("db: {version: 1.0.0, values: {auth: {user: me, password: hunter2222}}}")
	w.Apply(0)
	w.Mark()
	w.Edit("clusters/test.yaml", "1.0.0", "2.0.0")
	w.Run("plan").Want(0, "no longer reads these values of the entry: auth.password; that needs the approval 2.0.0/values")
	w.Apply(3, "until now: auth.password", "has no place that is known for the key a of Secret $NS/login")
	w.WroteNothing()
	w.Want("db: {version: 2.0.0, values: {auth: {user: me, password: hunter2222, adminPassword: hunter2222}}}")
	if out := w.Apply(3, "the key a of Secret").Out; strings.Contains(out, "until now") {
		t.Errorf("it asks about a password that another key has taken over:\n%s", out)
	}
	w.Run("approve", "db", "2.0.0/values").Want(0)
	w.Apply(0)
}

func TestAStopKeepsAValueThatALaterReleaseRenames(t *testing.T) {
	w := world(t)
	for version, key := range map[string]string{"1.0.0": "old", "2.0.0": "old", "3.0.0": "new"} {
		w.Release("store/"+version, "")
		w.Write("releases/store/"+version+"/Chart.yaml", "{apiVersion: v2, name: store, version: "+version+"}")
		w.Write("releases/store/"+version+"/values.yaml", key+": {bucket: scratch}")
		w.Write("releases/store/"+version+"/templates/a.yaml", h.ConfigMap("a", "{{ .Values."+key+".bucket }}"))
	}
	w.Write("releases/store/product.yaml", "namespace: $NS\nstops: [2.0.0]\n")
	w.Want("store: {version: 1.0.0, values: {old: {bucket: backups}}}")
	w.Apply(0)
	w.Commit()

	w.Mark()
	w.Want("store: {version: 3.0.0, values: {new: {bucket: backups}}}")
	w.Run("render", "--base", "HEAD").Want(0, "2.0.0 would use its defaults in place of old.bucket", "2.0.0/values")
	w.Apply(3, "2.0.0 would use its defaults in place of values that have left the entry: old.bucket")
	w.WroteNothing()

	w.Want("store: {version: 3.0.0, values: {new: {bucket: backups}}, valuesFor: [{versions: <3.0.0, values: {old: {bucket: backups}}}]}")
	w.Apply(0, "Ready at 3.0.0")
	w.WroteNothing() // The ConfigMap has had the same content throughout.
}
