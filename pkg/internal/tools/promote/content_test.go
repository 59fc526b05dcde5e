package promote

import (
	"errors"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// streams has an entry for shop in each stream, and a soak of an hour.
func streams(promotion, earlyEntry, laterEntry string) files {
	return files{
		early:  "products: {shop: {" + earlyEntry + "}}",
		stable: "promotion: {from: early.yaml, soak: 1h, " + promotion + "}\nproducts: {shop: {" + laterEntry + "}}",
	}
}

const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: m}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: tested}]}}}}"

func TestAFixThatWouldStayBehindHoldsTheVersion(t *testing.T) {
	const fix = "images: [{name: a, newTag: b}]"
	w := newWorld(t, streams("", "version: 2.0.0, "+fix, "version: 1.0.0"))
	w.soak()
	w.says("waiting: stays at 1.0.0, as its entry differs from that of streams/early.yaml in images", "carry: true", "under keep")

	w.edit(early, ", "+fix, "")
	w.edit("clusters/a.yaml", "reports:", "products: {shop: {"+fix+"}}, reports:")
	w.edit("clusters/b.yaml", "reports:", "products: {shop: {"+fix+"}}, reports:")
	w.says("waiting", "every early cluster has its own images")
	w.edit(stable, "soak: 1h", "soak: 1h, keep: [images]")
	w.says("promoted from 1.0.0 to 2.0.0")
}

func TestAValueThatEveryEarlyClusterOverridesHasNotSoaked(t *testing.T) {
	w := newWorld(t, streams("carry: true", "version: 1.0.0, values: {port: 2}", "version: 1.0.0, values: {port: 1}"))
	w.edit("clusters/a.yaml", "reports:", "products: {shop: {values: {port: 3, host: a}}}, reports:")
	w.edit("clusters/b.yaml", "reports:", "products: {shop: {values: {port: 3, host: b}}}, reports:")
	w.soak()
	w.says("every early cluster has its own values.port, so")
	w.edit("clusters/b.yaml", "port: 3, ", "")
	w.soak()
	w.says("promoted the new values.port at 1.0.0")
}

func TestAnEditAfterTheUpgradeIsNotPromoted(t *testing.T) {
	for file, want := range map[string]string{
		"releases/shop/2.0.0/m.yaml":      "the stop 2.0.0 was edited",
		"releases/shop/2.0.0/a.yaml.tmpl": "the stop 2.0.0 was edited",
		"releases/shop/only2/a.yaml":      "the stop 2.0.0 was edited",
		"releases/shop/3.0.0/m.yaml":      "the action last of 3.0.0 was edited",
		"releases/shop/common/a.yaml":     "promoted from 1.0.0 to 3.0.0",
		"releases/shop/3.0.0/a.yaml.tmpl": "promoted from 1.0.0 to 3.0.0",
	} {
		t.Run(file, func(t *testing.T) {
			components := "components: [{name: own}, {name: common, path: ../common}"
			w := newWorld(t, streams("", "version: 1.0.0", "version: 1.0.0"))
			w.commit(files{
				"releases/shop/2.0.0/release.yaml": components + "]\nactions: [{name: first, job: m.yaml}]", "releases/shop/2.0.0/m.yaml": job,
				"releases/shop/3.0.0/release.yaml": components + "]\nactions: [{name: last, job: m.yaml}]", "releases/shop/3.0.0/m.yaml": job,
				"releases/shop/common/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: common}}",
				"releases/shop/only2/a.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: only}}",
			})
			if strings.Contains(file, "only2") {
				w.edit("releases/shop/2.0.0/release.yaml", "]", ", {name: only, path: ../only2}]")
			}
			w.soak()
			w.edit(early, "1.0.0", "3.0.0")
			w.soak()
			w.edit(file, "apiVersion", " apiVersion")
			w.says("waiting")
			w.soak()
			w.says(want)
			w.again = true
			w.promote()
			if !strings.Contains(w.files[stable], "3.0.0") {
				t.Errorf("--again leaves %s", w.files[stable])
			}
		})
	}
}

func TestWhatWasTakenBackWaitsUntilItChanges(t *testing.T) {
	for name, takeBack := range map[string]func(w *world){
		"a went back from 2.0.0": func(w *world) {
			w.edit("clusters/a.yaml", "reports:", "products: {shop: {version: 1.0.0}}, reports:")
			w.says("a its cluster file asks for 1.0.0")
			w.soak()
			w.edit("clusters/a.yaml", "products: {shop: {version: 1.0.0}}, ", "")
		},
		"streams/stable.yaml was reverted from 2.0.0": func(w *world) {
			w.says("promoted")
			w.edit(stable, "2.0.0", "1.0.0")
		},
		"2.0.0 has failed on prod": func(w *world) {
			w.says("promoted")
			w.sync("prod", true)
			w.edit(stable, "2.0.0", "1.0.0")
			w.commits = nil
		},
		"prod was reverted from 2.0.0": func(w *world) {
			w.says("promoted")
			w.sync("prod", false)
			w.edit(stable, "2.0.0", "1.0.0")
			w.sync("prod", false)
			w.commits = nil
		},
	} {
		for _, wayOn := range []func(w *world){
			func(w *world) { w.again = true },
			func(w *world) { w.edit("releases/shop/2.0.0/a.yaml.tmpl", "{v:", "{fixed: a, v:") },
		} {
			w := newWorld(t, streams("", "version: 2.0.0", "version: 1.0.0"))
			w.sync("prod", false)
			w.soak()
			takeBack(w)
			w.soak()
			w.says("waiting", name, "hopwise promote streams/stable.yaml --again=shop")
			wayOn(w)
			w.soak()
			w.says("promoted from 1.0.0 to 2.0.0")
		}
	}
}

func TestAValueMayGoBackAndForthUnlessAPersonRevertsIt(t *testing.T) {
	w := newWorld(t, streams("carry: true", "version: 1.0.0, values: {mode: a}", "version: 1.0.0, values: {mode: a}"))
	for _, step := range [][2]string{{"mode: a", "mode: b"}, {"mode: b", "mode: a"}, {"mode: a", "mode: b"}} {
		w.edit(early, step[0], step[1])
		w.soak()
		w.says("promoted the new values.mode")
	}
	w.edit(stable, "mode: b", "mode: hotfix")
	w.says("waiting", "would undo an edit by hand to values.mode")
	w.edit(early, "mode: b", "mode: b, other: 1")
	w.soak()
	w.says("waiting", "would undo an edit by hand to values.mode")
}

func TestNoEditIsMadeThatWouldBeRefused(t *testing.T) {
	w := newWorld(t, files{
		early:                             "products: {shop: {version: 2.0.0}, db: {version: 2.0.0}}",
		stable:                            "promotion: {from: early.yaml, soak: 1h}\nproducts: {shop: {version: 1.0.0}, db: {version: 1.0.0}}",
		"clusters/prod2.yaml":             "{extends: ../streams/stable.yaml, labels: {old: 'yes'}}",
		"releases/shop/2.0.0/b.yaml.tmpl": `{{ if hasKey .Cluster.Labels "old" }}{{ fail "old is gone" }}{{ end }}`,
	})
	w.soak()
	w.says("db promoted", "shop failed: stays at 1.0.0, as 2.0.0 would be refused", "old is gone")
}

func TestProductsThatRequireEachOtherMoveTogether(t *testing.T) {
	w := newWorld(t, files{
		early:                              "products: {shop: {version: 2.0.0}, db: {version: 1.0.0}}",
		stable:                             "promotion: {from: early.yaml, soak: 1h}\nproducts: {shop: {version: 1.0.0}, db: {version: 1.0.0}}",
		"releases/shop/3.0.0/release.yaml": "requires: {products: {db: '>=2'}}",
	})
	w.soak()
	w.edit(early, "{version: 2.0.0}, db: {version: 1.0.0}", "{version: 3.0.0}, db: {version: 2.0.0}")
	w.soak()
	w.edit("releases/db/2.0.0/a.yaml.tmpl", "{v:", "{fixed: a, v:")
	w.says("db waiting", "shop promoted: promoted from 1.0.0 to 2.0.0")
	w.says("shop waiting: stays at 2.0.0, as 3.0.0 requires db >=2, and the two move together")
	w.soak()
	w.says("db promoted", "shop promoted")
}

func TestVersionsThatShareAnAnchorMoveTogether(t *testing.T) {
	const entries = "products:\n  shop: {version: &v 1.0.0, values: {tag: *v}}\n  db: {version: *v}\n"
	w := newWorld(t, files{early: strings.Replace(entries, "1.0.0", "2.0.0", 1), stable: "promotion: {from: early.yaml, soak: 1h}\n" + entries})
	w.soak()
	w.edit("releases/db/2.0.0/a.yaml.tmpl", "{v:", "{fixed: a, v:")
	w.says("shop waiting", "db waiting")
	w.soak()
	w.says("shop promoted", "db promoted")
	if !strings.HasSuffix(w.files[stable], w.files[early]) {
		t.Errorf("got %s", w.files[stable])
	}
}

func encrypt(t *testing.T, values map[string]any) string {
	_, recipient, keyErr := sops.NewKey()
	text, err := sops.Encrypt(values, []string{recipient}, time.Now())
	if err := errors.Join(keyErr, err); err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCarryChangesNoEncryptedValue(t *testing.T) {
	const plain = "{apiVersion: v1, kind: Secret, metadata: {name: creds}, stringData: {pw: test}}"
	secrets := files{
		"streams/s.sops.yaml":  encrypt(t, map[string]any{"db": map[string]any{"pw": "a"}, "users": []any{map[string]any{"pw": "b"}}}),
		"streams/plain/s.yaml": plain, "streams/sealed/s.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: creds}\n" +
			encrypt(t, map[string]any{"stringData": map[string]any{"pw": "c"}}),
		"streams/part.sops.yaml": "flag: new\n" + encrypt(t, map[string]any{"db": map[string]any{"pw": "d"}}),
	}
	const sealed = "components: [{name: creds, path: sealed}]"
	for _, c := range []struct{ early, later, says, leaves string }{
		{"values: {db: null, users: [{pw: test}]}", "valuesFiles: [s.sops.yaml]", "promoted from 1.0.0 to 2.0.0, which", "[s.sops.yaml]}}"},
		{"valuesFiles: [part.sops.yaml]", "valuesFiles: [s.sops.yaml]", "with the new values.flag", "[s.sops.yaml], values: {flag: new}}}"},
		{"components: [{name: creds, path: plain}]", sealed, "one of them has an encrypted file", sealed + "}}"},
		{"", sealed, "promoted from 1.0.0 to 2.0.0, which", sealed + "}}"},
	} {
		w := newWorld(t, streams("carry: true", "version: 2.0.0, "+c.early, "version: 1.0.0, "+c.later))
		w.commit(secrets)
		w.soak()
		if w.says(c.says); !strings.HasSuffix(w.files[stable], c.leaves) {
			t.Errorf("%s leaves %s", c.early, w.files[stable])
		}
	}
}

func TestCarry(t *testing.T) {
	encrypted := func(key string) string { return encrypt(t, map[string]any{key: "s3cret"}) }
	const extra = "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}"
	w := newWorld(t, files{
		early: `products:
  shop:
    version: 2.0.0
    namespace: test
    paused: false
    approved: [2.0.0/prune]
    valuesFiles: [../values/early.yaml, ../values/more.yaml, early.sops.yaml]
    values: {port: 2, password: test, token: null}
    patches: [{path: patch.yaml}]
    images: [{name: a, newTag: b}]
    components: [{name: extra, path: ../extra/early}]
    checks: [{name: new, expect: "true"}]
  db: {version: 2.0.0, namespace: data, adopt: 2.0.0, values: {size: 1, replicas: 1}}
`,
		stable: `promotion: {from: early.yaml, soak: 1h, carry: true, keep: [values.replicas]}
products:
  # The shop.
  shop:
    version: "1.0.0" # Promoted hourly.
    valuesFiles: [../values/stable.yaml, stable.sops.yaml]
    values:
      port: 1 # The port.
      gone: true
      token: ours
    checks:
      - {name: ours, expect: "true"} # Stays.
`,
		"values/early.yaml": "replicas: 1\ncolor: red\n", "values/stable.yaml": "replicas: 9 # Many.\ncolor: blue\n",
		"values/more.yaml":        "# More.\nsize: 2\n",
		"streams/early.sops.yaml": encrypted("token"), "streams/stable.sops.yaml": encrypted("password"),
		"streams/patch.yaml":             "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {a: b}}}",
		"extra/early/kustomization.yaml": "resources: [../base, old.yaml]", "extra/early/old.yaml": strings.Replace(extra, "extra", "old", 1),
		"extra/base/kustomization.yaml": "resources: [a.yaml]", "extra/base/a.yaml": extra,
	})
	w.soak()
	w.says("shop promoted: promoted from 1.0.0 to 2.0.0 with the new checks.new, components.extra, images, patches, values.color", "db promoted: added at 2.0.0")
	const copies = "streams/_carried/stable/shop/"
	for name, want := range (files{
		stable: `promotion: {from: early.yaml, soak: 1h, carry: true, keep: [values.replicas]}
products:
  # The shop.
  shop:
    version: "2.0.0" # Promoted hourly.
    valuesFiles: [../values/stable.yaml, _carried/stable/shop/more.yaml, stable.sops.yaml]
    values:
      port: 2 # The port.
      token: ours
    checks:
      - {name: ours, expect: "true"} # Stays.
      - expect: "true"
        name: new
    patches:
      - path: _carried/stable/shop/patches-1/patch.yaml
    images:
      - name: a
        newTag: b
    components:
      - name: extra
        path: _carried/stable/shop/components-extra/early
  db:
    version: 2.0.0
    namespace: data
    values:
      size: 1
`,
		"values/stable.yaml": "replicas: 9 # Many.\ncolor: red\n", copies + "more.yaml": "# More.\nsize: 2\n", copies + "components-extra/base/a.yaml": extra,
	}) {
		if w.files[name] != want {
			t.Errorf("%s is:\n%s", name, w.files[name])
		}
	}

	w.edit("extra/early/kustomization.yaml", ", old.yaml", "")
	w.edit(early, "    patches: [{path: patch.yaml}]\n", "")
	w.says("waits for 2.0.0 with the new components.extra, and the removal of patches to soak")
	w.soak()
	w.says("promoted the new components.extra, and the removal of patches at 2.0.0")
	for _, name := range []string{copies + "patches-1/patch.yaml", copies + "components-extra/early/old.yaml"} {
		if _, stays := w.files[name]; stays {
			t.Errorf("%s stays", name)
		}
	}

	w.commit(files{"streams/early.sops.yaml": encrypted("key")})
	w.edit(early, "version: 2.0.0", "version: 3.0.0")
	w.soak()
	w.says("shop waiting", "has values.key encrypted, which is never carried, and prod lacks it")
}

func TestWhatTheEarlyStreamWentBackFromIsNotPromoted(t *testing.T) {
	w := newWorld(t, streams("carry: true", "version: 1.0.0, values: {m: good}", "version: 1.0.0, values: {m: old}"))
	w.sync("a", false)
	w.edit(early, "good", "bad")
	w.soak()
	w.edit(early, "bad", "good")
	w.says("waiting")

	w = newWorld(t, streams("", "version: 2.0.0", "version: 1.0.0"))
	w.soak()
	w.edit(early, "2.0.0", "1.0.0")
	w.edit(early, "1.0.0", "3.0.0")
	w.says("waits for 3.0.0 to soak")
}

func TestARevertAcrossTwoVersionsStands(t *testing.T) {
	w := newWorld(t, streams("", "version: 1.0.0", "version: 1.0.0"))
	for _, step := range [][2]string{{"1.0.0", "2.0.0"}, {"2.0.0", "3.0.0"}} {
		w.edit(early, step[0], step[1])
		w.soak()
		w.says("promoted")
	}
	w.edit(stable, "3.0.0", "1.0.0")
	w.says("waiting: stays at 1.0.0")
}

func TestASoakUnderAnOverrideEndsWithIt(t *testing.T) {
	const fix = "products: {shop: {images: [{name: a, newTag: b}]}}, "
	w := newWorld(t, streams("", "version: 2.0.0", "version: 1.0.0"))
	w.edit("clusters/a.yaml", "reports:", fix+"reports:")
	w.soak()
	w.edit("clusters/a.yaml", fix, "")
	w.says("a it ran 2.0.0 with another entry than clusters/a.yaml has now")
}

func TestCarryLeavesWhatBelongsToTheLaterStream(t *testing.T) {
	for _, c := range []struct{ early, later, want string }{
		{"values: {env: test}", "values: {env: &e prod}, namespace: *e", "the wrong namespace"},
		{"vars: {PASSWORD: test}", "varsFrom: [{secret: prod}]", "vars.PASSWORD would win over"},
		{"varsFrom: [{secret: test}]", "", "has varsFrom, which is never carried"},
		{"valuesFrom: [{secret: test}]", "", "has valuesFrom, which is never carried"},
	} {
		w := newWorld(t, streams("carry: true", "version: 2.0.0, "+c.early, "version: 1.0.0, "+c.later))
		w.soak()
		w.says("stays at 1.0.0", c.want)
	}
}

func TestAnEntrysMigrationThatNeverRanIsNotCarried(t *testing.T) {
	w := newWorld(t, streams("carry: true", "version: 1.0.0", "version: 1.0.0"))
	w.soak()
	w.edit(early, "1.0.0", "2.0.0")
	w.sync("a", false)
	w.sync("b", false)
	w.commit(files{"streams/m.yaml": job})
	w.edit(early, "2.0.0", "2.0.0, actions: [{name: migrate, job: m.yaml}]")
	w.soak()
	w.says("the action migrate of 2.0.0 was edited")
}

func TestAKeptValueIsNoChangeToWhatWasTakenBack(t *testing.T) {
	w := newWorld(t, files{
		stable:                            "promotion: {from: early.yaml, soak: 10h, keep: [values.replicas]}\nproducts: {shop: {version: 1.0.0}}",
		"releases/shop/1.0.0/a.yaml.tmpl": settings, "releases/shop/2.0.0/a.yaml.tmpl": settings,
	})
	for _, entry := range []string{"2.0.0, values: {replicas: 1}", "1.0.0, values: {value: 1}", "2.0.0, values: {replicas: 2}"} {
		w.commit(files{early: "products: {shop: {version: " + entry + "}}"})
		w.sync("a", false)
		w.sync("b", false)
	}
	w.pass(11*time.Hour, "a", "b")
	if said := w.promote(); !strings.Contains(said, "a went back from 2.0.0") {
		t.Error(said)
	}
}
