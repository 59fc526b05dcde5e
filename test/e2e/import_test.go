package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// wikiTemplates take values into a Secret in each way that charts do.
const wikiTemplates = `apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
{{- $live := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
data:
  plain: {{ dig "data" "plain" (.Values.one | b64enc) $live | quote }}
  hashed: {{ .Values.two | sha256sum | b64enc }}
  url: {{ printf "pg://app:%s@db" (urlquery .Values.three) | b64enc }}
  salted: {{ htpasswd "admin" .Values.four | b64enc }}
  random: {{ printf "%s %s" (randAlphaNum 8) .Values.five | b64enc }}
---
{{- if not (has .Values.mode (list "single" "replicated")) }}{{ fail "no such mode" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}, labels: {mode: {{ .Values.mode }}}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      containers: [{name: main, image: "wiki:{{ .Chart.Version }}", env: {{ toJson .Values.env }}, args: {{ toJson .Values.args }}}]
{{- range .Values.extra }}
---
{{ tpl . $ }}
{{- end }}
`

// wikiChart writes a chart outside the repository, and returns its folder.
func wikiChart(w *h.World, version string, more map[string]string) string {
	files := map[string]string{
		"Chart.yaml":         "{apiVersion: v2, name: wiki, version: '" + version + "'}",
		"values.yaml":        "{one: a, two: a, three: a, four: a, five: a, mode: single, replicas: 1, env: [], args: [], extra: []}",
		"templates/all.yaml": wikiTemplates,
	}
	dir := filepath.Join(w.T.TempDir(), "wiki")
	for _, set := range []map[string]string{files, more} {
		for name, content := range set {
			w.Must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			w.Must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		}
	}
	return dir
}

// helmInstall runs the real helm, with values that are in no file of the repository.
func helmInstall(w *h.World, name, chart, namespace, values string, flags ...string) {
	w.T.Helper()
	file := filepath.Join(w.T.TempDir(), "values.yaml")
	w.Must(os.WriteFile(file, []byte(values), 0o600))
	w.Exec("helm", append([]string{"upgrade", "--install", name, chart, "-n", namespace, "--create-namespace", "-f", file}, flags...)...).Want(0)
	w.Mark()
}

// ageKeyFile returns a key's file, outside the repository, and its recipient.
func ageKeyFile(w *h.World) (file, recipient string) {
	file = filepath.Join(w.T.TempDir(), "key.txt")
	w.Exec("age-keygen", "-o", file).Want(0)
	return file, strings.TrimSpace(w.Exec("age-keygen", "-y", file).Want(0).Out)
}

func repositoryFiles(w *h.World) map[string]string {
	files := map[string]string{}
	w.Must(fs.WalkDir(os.DirFS(w.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(w.Dir, name))
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func wantYAML(w *h.World, got, want string) {
	w.T.Helper()
	var a, b any
	w.Must(yaml.Unmarshal([]byte(got), &a))
	w.Must(yaml.Unmarshal([]byte(w.Expand(want)), &b))
	if diff := cmp.Diff(b, a); diff != "" {
		w.T.Fatalf("(-want +got):\n%s\nin:\n%s", diff, got)
	}
}

// importedPassword is in every password of these tests.
const importedPassword = "Tr0ub4dor"

// showsNoPassword looks in the results, and in each file of the repository.
func showsNoPassword(w *h.World, results ...h.Result) {
	w.T.Helper()
	forms := []string{importedPassword, hex.EncodeToString([]byte(importedPassword)), url.QueryEscape(importedPassword)}
	for shift := range 3 { // In base64, it has a form for each place in a longer text.
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(importedPassword[shift:shift+6])))
	}
	forms = append(forms, fmt.Sprintf("%x", sha256.Sum256([]byte(importedPassword+"-2"))))
	texts := repositoryFiles(w)
	for i, result := range results {
		texts[fmt.Sprint("output ", i)] = result.Out + result.Err
	}
	for place, text := range texts {
		for _, form := range forms {
			if strings.Contains(text, form) {
				w.T.Fatalf("%s has the password, as %s:\n%s", place, form, text)
			}
		}
	}
}

// runPrinted runs each command that an import printed and that starts with a text, as a person would.
func runPrinted(w *h.World, printed h.Result, start string) (last h.Result) {
	w.T.Helper()
	commands := regexp.MustCompile(`(?m)^ +(`+start+`.*)$`).FindAllStringSubmatch(printed.Out, -1)
	if len(commands) == 0 {
		w.T.Fatalf("no command starts with %q in:\n%s", start, printed.Out)
	}
	for _, command := range commands {
		last = w.Exec("bash", "-c", fmt.Sprintf("set -o pipefail; export PATH=%q:$PATH HOME=%q; %s", w.Sandbox.Bin(""), w.T.TempDir(), command[1])).Want(0)
	}
	return last
}

// podsAndSecrets returns what changes if a pod is restarted, or a Secret's data changes.
func podsAndSecrets(w *h.World, namespace string) string {
	w.T.Helper()
	workloads := w.Kubectl("get", "deployments,daemonsets,statefulsets", "-n", namespace, "-o", "name")
	for name := range strings.FieldsSeq(workloads) {
		w.Kubectl("rollout", "status", "-n", namespace, name)
	}
	return w.Kubectl("get", "pods,replicasets,controllerrevisions", "-n", namespace, "-l", "!job-name", "-o", "jsonpath={.items[*].metadata.uid}") +
		w.Kubectl("get", "secrets", "-n", namespace, "-l", "owner!=helm", "-o", "jsonpath={.items[*].data}")
}

func adoptsUntouched(w *h.World, namespace string) h.Result {
	w.T.Helper()
	before := podsAndSecrets(w, namespace)
	result := w.Apply(0, "finished the adoption")
	if after := podsAndSecrets(w, namespace); after != before {
		w.T.Fatalf("pods and Secrets were\n%s\nand are\n%s", before, after)
	}
	return result
}

const (
	wikiPlainValues  = `{replicas: 2, mode: replicated, existingSecret: wiki-tls, motto: "yes", port: "0123", big: 12345678901, gone: null}`
	wikiSecretValues = `{one: "Tr0ub4dor-1", two: "Tr0ub4dor-2", three: "Tr0ub4dor 3/&", four: "Tr0ub4dor-4", five: " Tr0ub4dor-5\n\ttwo lines\n",
  env: [{name: LANG, value: C}, {name: DB_PASSWORD, value: Tr0ub4dor-6}], args: [--admin=Tr0ub4dor-1],
  backup: {url: "s3://me:Tr0ub4dor-7@store", pem: "-----BEGIN EC PRIVATE KEY-----\nTr0ub4dor-8\n-----END EC PRIVATE KEY-----\n", apiKey: Tr0ub4dor-9},
  extra: ["{apiVersion: v1, kind: Secret, metadata: {name: '{{ .Release.Name }}-extra'}, stringData: {k: Tr0ub4dor-10}}"]}`
)

func wikiValues() string {
	return strings.TrimSuffix(wikiPlainValues, "}") + ", " + strings.TrimPrefix(wikiSecretValues, "{")
}

func TestImportEncryptsEveryPassword(t *testing.T) {
	w := world(t)
	helmInstall(w, "wiki", wikiChart(w, "1.0.0", map[string]string{"mine.yaml": wikiValues(), "staging.yaml": "password: Tr0ub4dor-11"}), "$NS", wikiValues())
	const comments = "# Our cluster.\nproducts: {} # None yet.\n\n# The end.\n"
	w.Write("clusters/test.yaml", comments)
	key, recipient := ageKeyFile(w)
	otherKey, otherRecipient := ageKeyFile(w)

	listed := w.Run("import", "-n", "$NS").Want(0, "wiki", "1.0.0", "Helm", "deployed")
	w.Run("import", "wiki", "-n", "$NS", "--clear=moto").Want(1, "--clear moto: there is no such value", "nothing was written")
	imported := w.Run("import", "wiki", "-n", "$NS", "--age", recipient, "--age", otherRecipient,
		"--clear=existingSecret", "--clear=motto", "--clear=port", "--clear=big").
		Want(0, "no differences from the cluster, in 3 objects", "which rendering does not read: mine.yaml, staging.yaml")
	w.WroteNothing()
	files := repositoryFiles(w)
	wantYAML(w, files["values/test/wiki.yaml"], wikiPlainValues)
	for _, file := range []string{key, otherKey} {
		wantYAML(w, w.Exec("env", "SOPS_AGE_KEY_FILE="+file, "sops", "-d", "values/test/wiki.sops.yaml").Want(0).Out, wikiSecretValues)
	}
	wantYAML(w, files["clusters/test.yaml"], `{decryption: {secret: sops-keys}, products: {wiki: {version: 1.0.0, adopt: 1.0.0, namespace: $NS,
  valuesFiles: [../values/test/wiki.yaml, ../values/test/wiki.sops.yaml]}}}`)
	for _, comment := range []string{"# Our cluster.", "# None yet.", "# The end."} {
		if !strings.Contains(files["clusters/test.yaml"], comment) {
			t.Errorf("the cluster file has lost %q", comment)
		}
	}
	w.Run("import", "--all", "-n", "$NS").Want(0, "has it already")
	if diff := cmp.Diff(files, repositoryFiles(w)); diff != "" {
		t.Fatalf("a second import changed:\n%s", diff)
	}

	w.Kubectl("create", "namespace", w.State)
	imported.Out = strings.ReplaceAll(imported.Out, "KEY-FILE", key)
	runPrinted(w, imported, "kubectl create secret")
	adopted := adoptsUntouched(w, "$NS")
	runPrinted(w, imported, "kubectl delete secret")
	w.Run("import", "-n", "$NS").Want(0, "there are no Helm releases")
	showsNoPassword(w, listed, imported, adopted, w.Run("diff").Want(0))
}

func TestImportWithoutAKeyLeavesPasswordsInTheCluster(t *testing.T) {
	w := world(t)
	helmInstall(w, "wiki", wikiChart(w, "1.0.0", nil), "$NS", wikiValues())
	w.Exec("git", "init", "-q").Want(0)
	imported := w.Run("import", "$NS/wiki", "--cluster", "eu/prod").Want(0, "clusters/eu/prod.yaml, which is new", "no differences")
	w.WroteNothing()
	wantYAML(w, repositoryFiles(w)["clusters/eu/prod.yaml"], `products: {wiki: {version: 1.0.0, adopt: 1.0.0, namespace: $NS,
  valuesFiles: [../../values/eu/prod/wiki.yaml], valuesFrom: [{secret: wiki-secret-values}]}}`)
	w.Apply(1, "wiki-secret-values", "does not exist")

	created := runPrinted(w, imported, "hopwise import")
	stored, err := base64.StdEncoding.DecodeString(w.Kubectl("get", "secret", "wiki-secret-values", "-o", `jsonpath={.data.values\.yaml}`))
	w.Must(err)
	wantYAML(w, string(stored), `{existingSecret: wiki-tls, motto: "yes", port: "0123", big: 12345678901, `+wikiSecretValues[1:])
	showsNoPassword(w, imported, created, adoptsUntouched(w, "$NS"))
}
