package frozen

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
)

// repositories has, for each release's folder of files, the commands whose results are in testdata/results.
var repositories = map[string]map[string]string{
	"testdata/files": {
		"plan.yaml":        "plan shop-eu --from 1.0.0 -o yaml",
		"downgrade.yaml":   "plan shop-eu --from 2.1.0 --to 2.0.1 -o yaml",
		"objects.yaml":     "render",
		"objects-1.0.yaml": "render shop-eu --version 1.0.0",
	},
	"testdata/files-0.2.0": {
		"0.2.0-plan.yaml":    "plan queue --cluster prod --from 1.0.0 -o yaml",
		"0.2.0-objects.yaml": "render queue --cluster prod --version 2.0.7",
	},
	"testdata/files-0.3.0": {
		"0.3.0-plan.yaml":    "plan cache --from 1.0.0 -o yaml",
		"0.3.0-objects.yaml": "render dns",
	},
}

func TestFilesMeanTheSame(t *testing.T) {
	for files, commands := range repositories {
		run(t, files, "lint")
		checkResults(t, files, commands)
	}
}

func checkResults(t *testing.T, files string, commands map[string]string) {
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			got := run(t, files, command)
			file := path.Join("testdata/results", name)
			if strings.HasPrefix(command, "plan") {
				got = hopsOf(t, got)
			}
			if *capture {
				must(t, os.WriteFile(file, got, 0o644))
			}
			want, err := os.ReadFile(file)
			must(t, err)
			if changes := diff.Diff(file, want, "hopwise "+command, got); changes != nil {
				t.Errorf("%s", changes)
			}
		})
	}
}

func run(t *testing.T, files, command string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("hopwise", append(strings.Fields(command), "--repo", files)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("hopwise %s: %v\n%s%s", command, err, &stderr, out)
	}
	return out
}

// hopsOf leaves out a plan's sentences, which a later release may word better, but for the name of each step.
func hopsOf(t *testing.T, plan []byte) []byte {
	var kept struct {
		Products []struct {
			Name, Product, From, To string
			Hops                    []struct {
				Version, Kind, Notes string
				Steps                []string
			}
		}
	}
	must(t, yaml.Unmarshal(plan, &kept))
	for _, product := range kept.Products {
		for _, hop := range product.Hops {
			for i, step := range hop.Steps {
				hop.Steps[i], _, _ = strings.Cut(step, ":")
			}
		}
	}
	text, err := yaml.Marshal(kept)
	must(t, err)
	return text
}

func TestFilesUseEveryField(t *testing.T) {
	unused := fieldSet{}
	formats := map[string]reflect.Type{
		"releases/*/product.yaml":   reflect.TypeFor[api.Product](),
		"releases/*/*/release.yaml": reflect.TypeFor[api.Release](),
		"clusters/*.yaml":           reflect.TypeFor[api.Cluster](),
		"streams/*.yaml":            reflect.TypeFor[api.Cluster](),
	}
	for _, format := range formats {
		unused.add(format)
	}
	for pattern, format := range formats {
		names, _ := filepath.Glob("testdata/files*/" + pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			must(t, err)
			value := reflect.New(format)
			must(t, yaml.Unmarshal(text, value.Interface()))
			unused.strike(value)
		}
	}
	if len(unused) > 0 {
		t.Errorf("no repository in testdata uses %s", slices.Sorted(maps.Keys(unused)))
	}
}

// fieldSet holds names such as Release.UpgradeFrom.
type fieldSet map[string]bool

// add adds every field that can be reached from a type.
func (s fieldSet) add(t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		s.add(t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name := t.Name() + "." + field.Name; !field.Anonymous && !s[name] {
				s[name] = true
				s.add(field.Type)
			}
		}
	}
}

// strike removes every field that is set in a value.
func (s fieldSet) strike(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		s.strike(v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			s.strike(item)
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if value := v.FieldByIndex(field.Index); !value.IsZero() {
				delete(s, v.Type().Name()+"."+field.Name)
				s.strike(value)
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
