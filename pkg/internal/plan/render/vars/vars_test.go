package vars

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &u.Object); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestFill(t *testing.T) {
	set := Set{Values: map[string]string{"n": "3", "on": "true", "zip": "0123", "yaml": "a: b\n- ${n}", "name": "web", "empty": "", "pin": "1234"}}
	set.Secret = map[string]string{"pin": "Secret shop/pins"}
	set.Literal = []string{"pa$$w${n}d"}
	const (
		configMap  = "apiVersion: v1\nkind: ConfigMap\n"
		deployment = "apiVersion: apps/v1\nkind: Deployment\n"
		service    = "apiVersion: v1\nkind: Service\n"
		custom     = "apiVersion: example.com/v1\nkind: Widget\n"
	)
	for _, c := range []struct{ name, kind, written, want string }{
		{"text stays text", configMap, `data: {a: "${n}", b: "${on}", c: "${zip}", d: "${yaml}"}`, `data: {a: "3", b: "true", c: "0123", d: "a: b\n- ${n}"}`},
		{"keys", configMap, `data: {"${name}.conf": x}`, `data: {web.conf: x}`},
		{"defaults", configMap, `data: {a: "${none:=eu}", b: "${empty:-eu}", c: "${name:=eu}"}`, `data: {a: eu, b: eu, c: web}`},
		{"escapes and bare names", configMap, `data: {a: "$${HOME} $HOME"}`, `data: {a: "${HOME} $HOME"}`},
		{"functions", configMap, `data: {a: "${name^^} ${name:0:1}"}`, `data: {a: WEB w}`},
		{"fields that take no text", deployment, `spec: {replicas: "${n}", paused: "${on}"}`, `spec: {replicas: 3, paused: true}`},
		{
			"a container's texts", deployment,
			`spec: {template: {spec: {containers: [{env: [{value: "${n}"}], args: ["${n}"], resources: {limits: {cpu: "${n}"}}}]}}}`,
			`spec: {template: {spec: {containers: [{env: [{value: "3"}], args: ["3"], resources: {limits: {cpu: "3"}}}]}}}`,
		},
		{"a port or its name", service, `spec: {ports: [{targetPort: "${n}"}, {targetPort: "${name}"}]}`, `spec: {ports: [{targetPort: 3}, {targetPort: web}]}`},
		{
			"an unknown kind", custom,
			`metadata: {labels: {a: "${n}"}}` + "\n" + `spec: {size: "${n}", zip: "${zip}", text: "${n}${empty}"}`,
			`metadata: {labels: {a: "3"}}` + "\n" + `spec: {size: 3, zip: "0123", text: "3"}`,
		},
		{"a password in an unknown kind", custom, `spec: {pin: "${pin}"}`, `spec: {pin: "1234"}`},
		{"a password from values", configMap, `data: {a: "${name}:pa$$w${n}d"}`, `data: {a: "web:pa$$w${n}d"}`},
		{"turned off", configMap + "metadata: {annotations: {" + offKey + ": disabled}}\n", `data: {a: "${none}"}`, `data: {a: "${none}"}`},
	} {
		got := parse(t, c.kind+c.written)
		if err := set.Fill(got); err != nil || !reflect.DeepEqual(got, parse(t, c.kind+c.want)) {
			t.Errorf("%s: got %v and %v, want %s", c.name, got.Object, err, c.want)
		}
	}
}

func TestFillNamesWhatIsWrong(t *testing.T) {
	for written, want := range map[string]string{
		`{a: "${zone}", b: "${region}"}`: "no value for ${region}, ${zone}",
		`{a: "${a.b}"}`:                  "data.a has a ${ that is no variable",
	} {
		err := (&Set{}).Fill(parse(t, "data: "+written))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}

func TestAnOpenSetHasPlaceholders(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\n"
	got := parse(t, secret+`metadata: {name: "${APP_NAME:=x}"}`+"\n"+`data: {a: "${key}"}`)
	want := parse(t, secret+"metadata: {name: var-app-name}\ndata: {a: dmFyLWtleQ==}")
	if err := (&Set{Open: true}).Fill(got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v", got.Object, err)
	}
}
