package render

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// secretOf returns a chart whose Secret has these lines in its stringData.
func secretOf(before string, lines ...string) files {
	return files{
		"Chart.yaml":       chartFile("app"),
		"templates/a.yaml": before + "\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {" + strings.Join(lines, ", ") + " }}",
	}
}

// after renders a chart in a cluster that has an earlier release, as its record holds it.
func (f files) after(t *testing.T, installed *Release) *Release {
	t.Helper()
	if installed != nil {
		installed = stored(t, installed)
	}
	return mustRender(t, onPlatform(t, f, installed, "1.34.3"))
}

func dataOf(t *testing.T, r *Release, key string) string {
	t.Helper()
	return secret.Decoded(field(t, r.Objects(), "login", "data."+key))
}

func TestADrawnPasswordIsKept(t *testing.T) {
	for _, draw := range []string{
		"randAlphaNum 16", "randAscii 24", "randNumeric 4", "randBytes 20", "uuidv4", "randInt 1000 99999", `genPrivateKey "ecdsa"`,
		"randAlpha 20 | lower", "randAlphaNum 9 | sha256sum | trunc 32", `uuidv4 | replace "-" ""`, "randAlpha 30 | b64enc | b64enc",
		"randAlpha 30 | b64enc | trunc 20", `print (randAlpha 8) (randNumeric 2) "!"`, `print (randAlpha 8) (randNumeric 2) | shuffle`,
		`printf "%s-%s" (randAlpha 8) (randAlpha 8)`, `printf "%x" (randAlpha 12)`, `dict "token" (randAscii 40) | toJson`,
		`derivePassword 1 "long" (randAlpha 9) "me" "site"`, `now | unixEpoch | sha256sum`,
	} {
		password := "p: {{ " + draw + " | toString | toJson }}"
		first := secretOf("", password).after(t, nil)
		// The next version draws another value first, and so moves the password's turn.
		second := secretOf("", "a: {{ randAlpha 12 }}", password).after(t, first)
		was := dataOf(t, first, "p")
		if is := dataOf(t, second, "p"); was != is || was == "" {
			t.Errorf("%s: %q became %q", draw, was, is)
		}
		if other := secretOf("", password).after(t, nil); dataOf(t, other, "p") == dataOf(t, first, "p") && !strings.Contains(draw, "now") &&
			dataOf(t, secretOf("", password).after(t, nil), "p") == dataOf(t, first, "p") {
			t.Errorf("%s: every install draws the same", draw)
		}
	}
}

func TestWhatIsMadeOfAKeptPasswordFollows(t *testing.T) {
	const draw = `{{ $p := randAlphaNum 16 }}`
	first := secretOf(draw, `url: "db://app:{{ $p }}@old:1/x"`).after(t, nil)
	password := strings.TrimSuffix(strings.TrimPrefix(dataOf(t, first, "url"), "db://app:"), "@old:1/x")
	second := secretOf(draw, `url: "db://app:{{ $p }}@new:2/y"`, "p: {{ $p }}", "sum: {{ sha256sum $p | quote }}",
		`auth: {{ printf "app:%s" $p | b64enc }}`).after(t, first)
	equal(t, dataOf(t, second, "url"), "db://app:"+password+"@new:2/y")
	equal(t, dataOf(t, second, "p"), password)
	equal(t, dataOf(t, second, "sum"), fmt.Sprintf("%x", sha256.Sum256([]byte(password))))

	third := secretOf(draw, `auth: {{ printf "root:%s" $p | b64enc }}`).after(t, second)
	equal(t, secret.Decoded(dataOf(t, third, "auth")), "root:"+password)
}

func TestPasswordsInAFileKeepTheirLines(t *testing.T) {
	section := func(name string) string { return "[" + name + `]\npassword = {{ randAlpha 12 }}\n` }
	first := secretOf("", `f: "`+section("db")+section("cache")+`"`).after(t, nil)
	second := secretOf("", `f: "`+section("queue")+section("cache")+`size = 2\n`+section("db")+`"`).after(t, first)
	was := strings.Split(dataOf(t, first, "f"), "\n")
	is := strings.Split(dataOf(t, second, "f"), "\n")
	equal(t, []string{is[6], is[3]}, []string{was[1], was[3]})
	if slices.Contains(was, is[1]) {
		t.Errorf("the new password is an old one: %q", is)
	}
}

func TestOnlyAValueChangesAPassword(t *testing.T) {
	chart := secretOf("", "p: {{ .Values.p | default (randAlphaNum 16) }}")
	drawn := chart.after(t, nil)
	given := chart.with(entry("values: {p: mine}")).after(t, drawn)
	equal(t, dataOf(t, given, "p"), "mine")
	equal(t, dataOf(t, chart.after(t, given), "p"), "mine")
}

func TestCertificatesAreDrawnOnlyWithAnotherChange(t *testing.T) {
	chart := func(comment, setting string) files {
		return secretOf(comment+`{{ $ca := genSelfSignedCertWithKey "`+setting+`" nil nil 9 (genPrivateKey "ecdsa") }}`,
			"crt: {{ quote $ca.Cert }}", "key: {{ quote $ca.Key }}", "p: {{ randAlpha 9 }}")
	}
	first := chart("", "a").after(t, nil)
	for name, same := range map[string]files{
		"a comment":   chart("# So.\n", "a"),
		"stray files": chart("", "a").with(files{"README.md": "So.", ".DS_Store": "x", "docs/a.txt": "x"}),
		"an image":    chart("", "a").with(entry("images: [{name: none, newTag: '2'}]")),
		"a value":     chart("", "a").with(entry("values: {unread: 1}")),
	} {
		if again := same.after(t, first); again.Objects()[0].Hash != first.Objects()[0].Hash || again.Components[0].Inputs != first.Components[0].Inputs {
			t.Errorf("%s changes the Secret", name)
		}
	}
	second := chart("", "b").after(t, first)
	equal(t, dataOf(t, second, "p"), dataOf(t, first, "p"))
	if _, err := tls.X509KeyPair([]byte(dataOf(t, second, "crt")), []byte(dataOf(t, second, "key"))); err != nil || dataOf(t, second, "crt") == dataOf(t, first, "crt") {
		t.Errorf("want a new certificate that fits its key: %v", err)
	}
}

func TestAFileCountsOnlyIfTheChartReadsIt(t *testing.T) {
	chart := printing(`{{ .Files.Get "conf/a" }}`).with(files{"conf/a": "1", "conf/b": "1"})
	first := chart.after(t, nil)
	equal(t, chart.with(files{"conf/b": "2"}).after(t, nil).Inputs, first.Inputs)
	if chart.with(files{"conf/a": "2"}).after(t, first).Inputs == first.Inputs {
		t.Error("a file that the chart reads has changed, and the release has not")
	}
}

func TestAnEmptiedSourceBlocks(t *testing.T) {
	chart := secretOf("", "p: {{ .Values.p }}").with(entry("valuesFiles: [../v.yaml]")).with(files{"values.yaml": "p: changeme"})
	with := func(text string) files { return chart.with(files{"/v.yaml": text}) }
	installed := with("p: mine").after(t, nil)
	older := stored(t, installed)
	older.Sources = nil
	for _, blank := range []string{"", "\n", "# p: mine\n", "---\n", "\ufeff", "null\n"} {
		for _, earlier := range []*Release{installed, older} {
			_, err := Render(t.Context(), onPlatform(t, with(blank), earlier, "1.34.3"))
			wantError(t, err, "v.yaml is empty", "{}")
		}
	}
	equal(t, dataOf(t, with("{}").after(t, installed), "p"), "changeme")
	alwaysBlank := with("").after(t, nil)
	with("").with(entry("valuesFiles: [../v.yaml], values: {more: 1}")).after(t, alwaysBlank)
}

func TestANullRemovesAChartsDefaultOverAnyLayer(t *testing.T) {
	chart := printing("{{ keys .Values.limits }}").with(files{"values.yaml": "limits: {cpu: 1, memory: 1}", "/v.yaml": "limits: {cpu: 4}"})
	const null = "values: {limits: {cpu: null}}"
	for name, f := range map[string]files{
		"a file":      entry("valuesFiles: [../v.yaml], " + null),
		"the release": entry(null).with(files{"release.yaml": "values: {limits: {cpu: 4}}"}),
		"the entry":   entry("values: {limits: {cpu: 4}}, valuesFor: [{versions: 1.x, " + null + "}]"),
		"a stream": {
			"/s.yaml": "products: {shop: {version: 1.0.0, values: {limits: {cpu: 4}}}}", clusterFile: "{extends: ../s.yaml, products: {shop: {" + null + "}}}",
		},
	} {
		if got := string(chart.with(f).render(t).Objects()[0].JSON); !strings.Contains(got, "[memory]") {
			t.Errorf("over %s: %s", name, got)
		}
	}
}

func TestABlockThatKeepsItsNewlinesIsAsInHelm(t *testing.T) {
	block := func(name string) string { return configMap(name, "k: |+\n    text\n") }
	sameAsHelm(t, files{"Chart.yaml": chartFile("app"), "templates/a.yaml": block("a") + "---\n" + block("b")}, "{}")
}

func TestASubchartNeedsItsDependencies(t *testing.T) {
	chart := printing("x").with(files{
		"Chart.yaml":            chartFile("app") + "dependencies: [{name: api, version: 1.0.0}]",
		"charts/api/Chart.yaml": chartFile("api") + "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]",
	})
	chart.refused(t, "charts/api/Chart.yaml: the dependency db is not in charts/")
	chart.with(entry("values: {api: {db: {enabled: false}}}")).render(t)
}

func TestAPasswordMovesOnlyWhereItsPlaceIsClear(t *testing.T) {
	const draw = "{{ randAlphaNum 16 }}"
	keys := func(names ...string) files {
		for i := range names {
			names[i] += ": x" + draw
		}
		return secretOf("", names...)
	}
	for name, c := range map[string]struct {
		before, after files
		// from and to are keys that must share a password. With no from, the password must be new.
		from, to string
		asks     bool
	}{
		"one renamed":            {before: keys("a"), after: keys("b"), from: "a", to: "b"},
		"prefixes dropped":       {before: keys("pg-admin", "pg-copy"), after: keys("admin", "copy", "more"), from: "pg-copy", to: "copy"},
		"one added":              {before: keys("a"), after: keys("a", "b"), to: "b"},
		"two candidates":         {before: keys("a"), after: keys("b", "c"), to: "b", asks: true},
		"a fixed value dropped":  {before: secretOf("", "host: xdb.example.local"), after: keys("b"), to: "b"},
		"both neighbours change": {before: secretOf("", `u: "a:`+draw+`@one"`), after: secretOf("", `u: "b:`+draw+`@two"`), from: "u", to: "u"},
		"other punctuation":      {before: secretOf("", `u: "key = `+draw+`"`), after: secretOf("", `u: "key: '`+draw+`'"`), from: "u", to: "u"},
		"all of its place changes": {
			before: secretOf("", `u: "a:{{ randAlphaNum 20 }}@one"`), after: secretOf("", `u: "b=`+draw+`;two"`), to: "u", asks: true,
		},
	} {
		first := c.before.after(t, nil)
		second := c.after.after(t, first)
		now := regexp.MustCompile(`[[:alnum:]]{16,}`).FindString(dataOf(t, second, c.to))
		isOld := slices.ContainsFunc(passwordsIn(first.Objects()), func(p password) bool { return strings.Contains(p.text, now) })
		if isOld != (c.from != "") || (isOld && !strings.Contains(dataOf(t, first, c.from), now)) || (len(second.Redrawn) > 0) != c.asks {
			t.Errorf("%s: %v became %v, and it asks about %q", name, passwordsIn(first.Objects()), passwordsIn(second.Objects()), second.Redrawn)
		}
	}
}

func TestANewUserGetsANewPassword(t *testing.T) {
	chart := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": "{{ range .Values.users }}\n---\n" +
		"{apiVersion: v1, kind: Secret, metadata: {name: {{ . }} }, stringData: {p: {{ randAlpha 16 }} }}\n{{ end }}"}
	first := chart.with(entry("values: {users: [alice, bob]}")).after(t, nil)
	second := chart.with(entry("values: {users: [alice, carol]}")).after(t, first)
	equal(t, field(t, second.Objects(), "alice", "data.p"), field(t, first.Objects(), "alice", "data.p"))
	if field(t, second.Objects(), "carol", "data.p") == field(t, first.Objects(), "bob", "data.p") || len(second.Redrawn) > 0 {
		t.Errorf("carol has bob's password, or it asks about %q", second.Redrawn)
	}
}

func TestARandomValueHidesNoOtherChange(t *testing.T) {
	chart := func(spec string) files {
		return files{"Chart.yaml": chartFile("app"), "templates/a.yaml": `{{ $u := randAlpha 8 | lower }}` +
			"{apiVersion: example.com/v1, kind: A, metadata: {name: a, annotations: {roll: {{ randAlpha 9 }} }}, user: {{ $u }}, spec: " + spec + "}"}
	}
	for before, after := range map[string]string{
		"[{name: a}, {name: b}]": "[{name: b}, {name: a}]",
		"'8080'":                 "8080",
		"{ {{ $u }}: admin}":     "{ {{ $u }}: reader}",
		`x{{ print "one" (randAlpha 8) | sha256sum }}`: `x{{ print "two" (randAlpha 8) | sha256sum }}`,
	} {
		first := chart(before).after(t, nil)
		if second := chart(after).after(t, first); jsonOf(field(t, second.Objects(), "a", "spec")) == jsonOf(field(t, first.Objects(), "a", "spec")) {
			t.Errorf("%s has not become %s", before, after)
		}
	}
}

func TestARecordOfAnEarlierHopwiseKeepsItsCertificatesBesideAStrayFile(t *testing.T) {
	chart := secretOf("", `crt: {{ (genSelfSignedCertWithKey "a" nil nil 9 (genPrivateKey "ecdsa")).Cert | quote }}`)
	older := stored(t, chart.after(t, nil))
	older.Components[0].Memo.Content = ""
	older.Components[0].Memo.Random = nil
	equal(t, chart.with(files{".DS_Store": "x"}).after(t, older).Inputs, older.Inputs)
}

func TestAnEncodedPrivateKeyIsHidden(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nhunter2hunter2hunter2\n-----END PRIVATE KEY-----"
	in := printing(`{{ fail (printf "key:%s" .Values.key | b64enc) }}`).input(t)
	in.ValuesFrom = []Layer{{Secret: true, Values: api.Values{"key": key}}}
	_, err := Render(t.Context(), in)
	wantError(t, err, ": [redacted]\n")
}
