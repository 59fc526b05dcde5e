// Package leaks plants secrets in every source, sends them through random template functions to places that fail, and
// searches all that Hopwise puts out.
package leaks

import (
	"cmp"
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"
	"time"
	"unicode/utf8"

	"github.com/Masterminds/sprig/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
	"hopwise.dev/hopwise/test/internal/timeline"
)

var (
	seeds   = flag.Int("seeds", 2, "try the seeds from 1 to this one")
	oneSeed = flag.Int("seed", 0, "try this seed alone")
)

func TestMain(m *testing.M) { h.Main(m) }

// functions are what a template may do to a secret.
var functions = []string{
	"b64enc", "b32enc", "urlquery", "toJson", "quote", "squote", "upper", "lower", "title", "sha256sum", "html", "js", "nospace",
	"trunc 14", "substr 2 20", "repeat 2", `replace "a" "-"`, `printf "%x"`, `printf "sftp://app:%s@host/"`, `list "a" | toJson`,
}

// source is where a secret is planted. Its expression gives the secret to a template.
type source struct{ name, expression string }

var (
	fromFile   = source{"an encrypted file", ".Values.password"}
	fromSecret = source{"valuesFrom", ".Values.password"}
	fromKey    = source{"a key of valuesFrom", "(keys .Values.users | first)"}
	fromLookup = source{"lookup", `((lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-own")).data.password | b64dec)`}
	fromObject = source{"a patched Secret", "(.Object.data.password | b64dec)"}
	fromCEL    = source{"CEL", ""}

	inValues = []source{fromFile, fromSecret, fromKey}
	inCharts = []source{fromFile, fromSecret, fromKey, fromLookup}
)

// sink is a release that fails with a secret. In its files, SECRET stands for the expression, and NAME for the product.
type sink struct {
	name    string
	sources []source
	files   map[string]string
}

const (
	chartFile = "{apiVersion: v2, name: app, version: 2.0.0}"
	badLabel  = `labels: {a: {{ printf "%s !" (SECRET) | toJson }} }`
	jobSpec   = "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: example.test/j}]}}}"
	ownSecret = "get('v1', 'Secret', '$NS', 'NAME-own').data.password"
)

func action(text string) map[string]string {
	return map[string]string{"release.yaml": "actions:\n- name: a\n  " + text}
}

func withFile(text, file string) map[string]string {
	files := action(text)
	files["file.yaml.tmpl"] = file
	return files
}

func inChart(text string) map[string]string {
	return map[string]string{"Chart.yaml": chartFile, "templates/a.yaml": text}
}

var sinks = []sink{
	{"a component", inValues, map[string]string{"b.yaml.tmpl": "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME-b, " + badLabel + "}}"}},
	{"a key", inValues, map[string]string{"b.yaml.tmpl": `{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME-b}, data: { {{ printf "%s !" (SECRET) | toJson }}: a}}`}},
	{"a template's failure", inValues, map[string]string{"b.yaml.tmpl": `{{ fail (printf "not %s" (SECRET)) }}`}},
	{"a chart", inCharts, inChart("{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME-b, " + badLabel + "}}")},
	{"a chart's failure", inCharts, inChart(`{{ fail (printf "not %s" (SECRET)) }}`)},
	{"a hook", inCharts, inChart(h.ConfigMap("NAME", "2") + "\n---\n{apiVersion: batch/v1, kind: Job, metadata: {name: NAME, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}, " + badLabel + "}, " + jobSpec + "}")},
	{"a Job", inValues, withFile("job: file.yaml.tmpl", "{apiVersion: batch/v1, kind: Job, metadata: {name: NAME, "+badLabel+"}, "+jobSpec+"}")},
	{"a create", inValues, withFile("create: {file: file.yaml.tmpl}", "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME-b, "+badLabel+"}}")},
	{"an approval", inValues, action("approval: |\n    Is {{ SECRET }} right?")},
	{"a condition", inValues, action("verify:\n    expect: |\n      {{ SECRET | toJson }} == 'x'")},
	{"a condition's fault", inValues, action("verify:\n    expect: |\n      timestamp({{ SECRET | toJson }}.reverse()) > now")},
	{"a patch", append(inValues, fromObject), action("patch:\n    select: {apiVersion: v1, kind: Secret, name: NAME-own}\n    merge:\n      metadata:\n        labels:\n          a: |\n            {{ SECRET }} !")},
	{"CEL", []source{fromCEL}, action("verify: {expect: \"timestamp(" + ownSecret + ") > now\"}")},
}

// plant is one product, and all that it makes of its secret.
type plant struct {
	name, story string
	forms       []string
	// decoys has what the same functions make of another secret. What it shares with the forms is the template's own text.
	decoys string
}

func TestNoSecretReachesAnyOutput(t *testing.T) {
	for seed := max(*oneSeed, 1); seed <= cmp.Or(*oneSeed, *seeds); seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			try(t, seed)
		})
	}
}

func try(t *testing.T, seed int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	r := rig.New(h.New(t))
	reports := gitserver.ForReports(t)
	receiver := rig.NewReceiver(t)
	keyFile, recipient := r.AgeKey()
	key, err := os.ReadFile(keyFile)
	r.Must(err)
	r.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}", "{apiVersion: v1, kind: Namespace, metadata: {name: "+r.State+"}}")
	putSecret(r, r.State, "keys", "age.agekey", string(key))
	putSecret(r, r.State, "chat", "address", receiver.URL)

	var plants []plant
	cluster := "decryption: {secret: keys}\nreports: {repo: '" + reports.URL + "'}\nnotify: [{type: generic, secret: chat}]\nproducts:\n"
	for i, s := range sinks {
		name := fmt.Sprint("p", i)
		from := s.sources[(seed+i)%len(s.sources)]
		p, expression := drawPlant(r, random, from)
		p.name = name
		p.story = fmt.Sprintf("%s: from %s to %s, by %s", name, from.name, s.name, expression)
		plants = append(plants, p)
		cluster += fmt.Sprintf("  %s: {version: 1.0.0%s}\n", name, plantSecret(r, name, from, p.forms[0], recipient))
		r.Release(name+"/1.0.0", "", h.ConfigMap(name, "1"))
		r.Write("releases/"+name+"/2.0.0/a.yaml", h.ConfigMap(name, "2"))
		for file, text := range s.files {
			r.Write("releases/"+name+"/2.0.0/"+file, strings.NewReplacer("SECRET", expression, "NAME", name).Replace(text))
		}
	}
	r.Write("clusters/test.yaml", cluster)
	base := r.Push()
	agent := r.Launch()
	for _, p := range plants {
		r.AwaitStatus(p.name, api.PhaseReady, "1.0.0")
	}

	r.Write("clusters/test.yaml", strings.ReplaceAll(cluster, "1.0.0", "2.0.0"))
	outputs := map[string]string{}
	run := func(commands ...string) {
		for _, command := range commands {
			result := r.Run(strings.Fields(command)...)
			outputs[command] = result.Out + result.Err
		}
	}
	run("diff", "plan", "apply --dry-run", "lint", "render", "render --base "+base, "render -o json --base "+base, "render -o markdown --base "+base)
	head := r.Push()
	for _, p := range plants {
		awaitHidden(r, p, head)
	}
	r.Eventually(func() error {
		if report := r.Run("status", "--fleet", "-o", "json").Out; strings.Count(report, `"Ready"`) > 0 || !strings.Contains(report, "redacted") {
			return fmt.Errorf("the report is behind: %s", report)
		}
		return nil
	})
	run("status", "status -o json", "history -o json", "health", "status --fleet", "status --fleet -o json", "status --fleet -o html")
	_, outputs["metrics"] = agent.Call("GET", "/metrics")
	outputs["log"] = agent.Output()
	outputs["objects"] = r.Kubectl("get", "installations,events", "-n", r.State, "-o", "json")
	outputs["reports"] = reports.Git("log", "--all", "-p")
	outputs["notifications"] = fmt.Sprint(receiver.Taken())
	if !strings.Contains(outputs["notifications"], "redacted") || !strings.Contains(outputs["status --fleet -o html"], "redacted") {
		t.Errorf("the notifications or the page lack the failures:\n%s", outputs["notifications"])
	}
	for _, p := range plants {
		p.search(t, outputs)
	}
}

// drawPlant draws a secret, and functions for it. The plant's forms are the secret, and its result after each function.
func drawPlant(r *rig.Rig, random *rand.Rand, from source) (p plant, expression string) {
	pick := func(count int, alphabet string) (text string) {
		for range count {
			text += string([]rune(alphabet)[random.IntN(utf8.RuneCountInString(alphabet))])
		}
		return text
	}
	const letters, marks = "abcdefghkmnpqrstuvwxyzABCDEFGHKMNPQRSTUVWXYZ23456789", `/+<&"' :@ä`
	password := pick(12, letters) + pick(1, marks) + pick(10, letters) + pick(1, marks) + pick(9, letters)
	decoy := strings.Repeat("0", len(password))
	p.forms = []string{password, base64.StdEncoding.EncodeToString([]byte(password))}
	pipeline := ""
	through := func(pipeline, text string) string {
		var form strings.Builder
		r.Must(template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse("{{ ."+pipeline+" }}")).Execute(&form, text))
		return form.String()
	}
	for range random.IntN(5) {
		longer := pipeline + " | " + functions[random.IntN(len(functions))]
		// A function that leaves next to nothing of the secret would make the search find nothing.
		if through(longer, password) != through(longer, password[:7]+"0"+password[8:]) {
			pipeline = longer
			p.forms = append(p.forms, through(pipeline, password))
			p.decoys += " " + through(pipeline, decoy)
		}
	}
	for _, form := range p.forms {
		p.forms = append(p.forms, reverse(form))
	}
	p.decoys += " " + reverse(p.decoys)
	return p, from.expression + pipeline
}

// plantSecret puts a secret in its source, and returns the fields that the entry needs for that.
func plantSecret(r *rig.Rig, name string, from source, password, recipient string) string {
	quoted := strconv.Quote(password)
	own := "harmless"
	fields := ""
	switch from {
	case fromFile:
		r.WriteEncrypted("values/"+name+".sops.yaml", "password: "+quoted, recipient)
		fields = ", valuesFiles: [../values/" + name + ".sops.yaml]"
	case fromSecret:
		putSecret(r, r.NS, name+"-values", "values.yaml", "password: "+quoted)
		fields = ", valuesFrom: [{secret: " + name + "-values}]"
	case fromKey:
		putSecret(r, r.NS, name+"-values", "values.yaml", "users: {"+quoted+": true}")
		fields = ", valuesFrom: [{secret: " + name + "-values}]"
	default:
		own = password
	}
	putSecret(r, r.NS, name+"-own", "password", own)
	return fields
}

func putSecret(r *rig.Rig, namespace, name, key, value string) {
	r.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, data: {%s: %s}}",
		name, namespace, key, base64.StdEncoding.EncodeToString([]byte(value))))
}

// awaitHidden waits for the product's failure. Its message must have had a secret in it, or the search would prove nothing.
func awaitHidden(r *rig.Rig, p plant, commit string) {
	err := timeline.Until(time.Minute, func() error {
		s := r.Status(p.name)
		if s.Commit != commit || s.Phase == api.PhaseUpgrading || !regexp.MustCompile(`redacted|may quote a secret`).MatchString(s.Message) {
			return fmt.Errorf("%s\nis %s: %s", p.story, s.Phase, s.Message)
		}
		return nil
	})
	r.Must(err)
}

// telling matches a part of a form that no output has by chance. The escapes of punctuation are the same for any secret.
var telling = regexp.MustCompile(`[[:alnum:]]{9,}`)

func (p plant) search(t *testing.T, outputs map[string]string) {
	for _, form := range p.forms {
		for _, word := range telling.FindAllString(form, -1) {
			for start := 0; start+9 <= len(word); start++ {
				part := word[start : start+9]
				if strings.Contains(p.decoys, part[:6]) || strings.Contains(p.decoys, part[3:]) {
					continue
				}
				for name, output := range outputs {
					if at := strings.Index(output, part); at >= 0 {
						t.Errorf("%s\n%s shows %q: %s", p.story, name, word, output[max(at-200, 0):min(at+100, len(output))])
						return
					}
				}
			}
		}
	}
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}
