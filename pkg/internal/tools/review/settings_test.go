package review_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/test/programs"
)

func TestAClustersOwnSettings(t *testing.T) {
	const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: j, image: a}]}}}}"
	start := files{
		"1.0.0/a.yaml.tmpl": configMap("a", "{{ .Values.k }}"), "1.0.0/release.yaml": "values: {k: x}", "2.0.0/a.yaml": configMap("a", "x"),
		"2.0.0/release.yaml": "actions: [{name: drop, delete: {select: {kind: Pod}}}]", cluster: shop("version: 1.0.0"),
		"own/values.yaml": "k: one", "own/issuer.yaml": configMap("issuer", "1"), "own/job.yaml": job,
		"own/backup.yaml": configMap("backup", "x"), "own/broken.yaml.tmpl": configMap("backup", "{{ .Values.absent }}"),
	}
	entry := func(text string) files { return files{cluster: shop("version: 1.0.0, " + text)} }
	backup := func(file string) files {
		return files{cluster: shop("version: 2.0.0, actions: [{name: backup, when: [irreversible], create: {file: ../own/" + file + "}}]")}
	}
	for name, c := range map[string]struct {
		base, head files
		words      []string
	}{
		"a values file": {entry("valuesFiles: [../own/values.yaml]"), files{"own/values.yaml": "k: two"}, []string{"+  k: two", "0 hazards"}},
		"a component": {entry("components: [{name: issuer, path: ../own/issuer.yaml}]"), files{"own/issuer.yaml": configMap("issuer", "2")},
			[]string{"changed ConfigMap shop/issuer (the cluster's)", "0 hazards"}},
		"a ConfigMap":      {nil, entry("valuesFrom: [{configMap: c}]"), []string{"settings change: valuesFrom."}},
		"checks":           {nil, entry("checks: [{name: c, expect: 'true'}]"), []string{"settings change: checks."}},
		"an action's file": {entry("actions: [{name: j, job: ../own/job.yaml}]"), files{"own/job.yaml": job + "\n# New."}, []string{"settings change: actions.", "0 hazards"}},
		"services": {nil, files{cluster: start[cluster] + "\nprometheus: {url: 'http://127.0.0.1:9090'}\ndecryption: {secret: keys}\nnotify: [{type: slack, secret: s}]"},
			[]string{"settings change: decryption, notify, prometheus."}},
		"a backup":        {nil, backup("backup.yaml"), []string{"1. action backup: create the objects of own/backup.yaml (the cluster's)", "1.0.0: it runs drop\n"}},
		"a broken backup": {nil, backup("broken.yaml.tmpl"), []string{"refused: broken"}},
		"a change that migrates": {entry("actions: [{name: j, when: [change], job: ../own/job.yaml}]"), entry("values: {k: z}, actions: [{name: j, when: [change], job: ../own/job.yaml}]"),
			[]string{"irreversible: the change cannot be undone: it runs j"}},
	} {
		t.Run(name, func(t *testing.T) {
			base := start.with(c.base)
			says(t, compare(t, base, base.with(c.head)), c.words...)
		})
	}
}

// edited has sops encrypt a file, and then set one key. It returns both forms.
func edited(t *testing.T, text, key string, flags ...string) (before, after string) {
	programs.Need(t, "sops")
	identity, recipient, err := sops.NewKey()
	file := filepath.Join(t.TempDir(), "a.yaml")
	if err != nil || os.WriteFile(file, []byte(text), 0o600) != nil {
		t.Fatal(err)
	}
	run := func(args ...string) string {
		command := exec.Command("sops", args...)
		command.Env = append(os.Environ(), "SOPS_AGE_KEY="+identity, "SOPS_DISABLE_VERSION_CHECK=1")
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("sops %v: %v\n%s", args, err, out)
		}
		data, _ := os.ReadFile(file)
		return string(data)
	}
	return run(append(append([]string{"encrypt", "-i", "--age", recipient}, flags...), file)...), run("set", file, key, `"hunter-two"`)
}

func TestEncryptedKeysThatChange(t *testing.T) {
	values, newValues := edited(t, "db: {password: hunter-one, user: admin}", `["db"]["password"]`)
	base := files{"1.0.0/a.yaml": configMap("a", "x"), "v.yaml": values, cluster: shop("version: 1.0.0, valuesFiles: [../v.yaml]")}
	says(t, compare(t, base, base), "changes nothing")
	says(t, compare(t, base, base.with(files{"v.yaml": newValues})), "keys change in v.yaml: db.password.", "!Hop 1", "!hunter")

	secret, newSecret := edited(t, manifest("v1", "Secret", "s", "stringData: {p: hunter-one, u: admin}"), `["stringData"]["p"]`, "--encrypted-regex", "^stringData$")
	base = files{"1.0.0/s.yaml": secret, "2.0.0/s.yaml": newSecret, cluster: shop("version: 1.0.0")}
	says(t, compare(t, base, base.with(files{cluster: shop("version: 2.0.0")})), "releases/shop/2.0.0/s.yaml: stringData.p.", "p: (hidden) (changed)", "!hunter")

	base = files{
		"1.0.0/a.yaml": configMap("a", "x"), "2.0.0/a.yaml.tmpl": `{{ if ne .Values.db.user "admin" }}{{ fail "who?" }}{{ end }}` + "\n" + configMap("a", "x"),
		"v.yaml": values, cluster: shop("version: 1.0.0, valuesFiles: [../v.yaml]"),
	}
	says(t, compare(t, base, base.with(files{cluster: shop("version: 2.0.0, valuesFiles: [../v.yaml]")})), "unknown: it cannot be rendered here, as it has placeholders", "--dry-run", "!refused")
}
