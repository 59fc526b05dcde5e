package livecrd

import (
	"context"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/test/sandbox"
)

var edits = flag.Int("edits", 1000, "how many edited CRDs to compare with the server's answer")

// fragments are what an edit merges into a part of a CRD. Many of them are wrong in most places.
var fragments = strings.Split(`description: Text.
type: string
type: object
type: text
type: null
format: date
format: int32
format: k8s-short-name
{format: date, default: true}
{format: int32, default: 4000000000}
default: 1
default: text
default: {}
default: [1]
nullable: true
enum: [red]
enum: [red, blue, green]
pattern: "^[a-c]+$"
pattern: "(?=a)"
maxLength: 1
maxLength: 1.5
minimum: "1"
maximum: 2
maxItems: 1
uniqueItems: true
required: [absent]
required: []
$ref: "#/a"
unknown: 1
items: [{type: string}]
items: {type: integer, unknown: 1}
additionalProperties: true
additionalProperties: false
additionalProperties: {type: string}
patternProperties: {a: {type: string}}
anyOf: [{type: integer}, {type: string}]
oneOf: [{required: [size]}, {required: [color]}]
not: {description: Text.}
x-kubernetes-list-type: set
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [fast]
x-kubernetes-map-type: atomic
x-kubernetes-int-or-string: true
x-kubernetes-embedded-resource: true
x-kubernetes-preserve-unknown-fields: false
x-kubernetes-preserve-unknown-fields: true
x-kubernetes-validations: [{rule: "true"}, {rule: "true"}]
x-kubernetes-validations: [{rule: "isSemver('1.0.0')"}]
properties: {extra: {type: string}}
properties: {extra: {type: string, default: text}}
properties: {extra: {type: object, properties: {inner: {type: integer, default: text}}}}
properties: {extra: {}}
properties: {extra: null}
properties: {name: {type: string, maxLength: 1}}
properties: {kind: {type: string, enum: [Other]}}
properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 1}}}}
labels: {"not a key": a}
annotations: null
finalizers: [a/b/c]
resourceVersion: "1"
scope: Namespaced
shortNames: [W]
storage: false
deprecationWarning: Old.
jsonPath: size
selectableFields: [{jsonPath: .spec.color}]
selectableFields: [{jsonPath: .spec.tags}]
scale: {specReplicasPath: size}
conversion: {strategy: Webhook}
status: {conditions: [{type: A}, {type: A}]}
status: {storedVersions: [v0], observedGeneration: 1}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}`, "\n")

// The checks that Hopwise leaves out are those that would have passed. Each seed edits a CRD in a few random places.
func TestSkippedChecksWouldHavePassed(t *testing.T) {
	ctx := t.Context()
	client, original := installWidgets(t)
	live, err := Read(ctx, client, object.IDOf(original))
	must(t, err)
	var valid, refused, grown, harmful int
	for seed := range *edits {
		edited := edit(t, original, rand.New(rand.NewPCG(uint64(seed), 0)))
		next, err := object.New(edited, "the test")
		must(t, err)
		update := ReadUpdate(ctx, client, next)

		_, refusal := apply(ctx, client, edited, metav1.DryRunAll)
		if update != nil && update.IsValid(ctx) {
			valid++
			if refusal != nil {
				t.Errorf("seed %d has no dry run, and the server says: %v\n%s", seed, refusal, next.JSON)
			}
		}
		if refusal != nil {
			refused++
			continue
		}

		harm := CheckObjects(ctx, client, *live, crd.Read(next), func(object.ID) Future { return Stays })
		if errors.Is(harm, ErrHarm) {
			harmful++
		}
		if update != nil && update.OnlyGrows() {
			grown++
			if harm != nil {
				t.Errorf("seed %d has no list of objects, and: %v\n%s", seed, harm, next.JSON)
			}
		}
	}
	t.Logf("%d are valid, %d refused, %d only grow, and %d harm an object", valid, refused, grown, harmful)
	if min(valid, refused, grown, harmful) < *edits/100 {
		t.Error("the edits do not reach every outcome")
	}
}

func installWidgets(t *testing.T) (*cluster.Client, *unstructured.Unstructured) {
	s, err := sandbox.Start(t.Context())
	must(t, err)
	t.Cleanup(s.Stop)
	client, err := cluster.Connect(s.Config(), 4)
	must(t, err)
	text, err := os.ReadFile("testdata/widgets.yaml")
	must(t, err)
	definition, widget, _ := strings.Cut(string(text), "---\n")
	original := &unstructured.Unstructured{Object: parse(t, definition)}
	_, err = apply(t.Context(), client, original)
	must(t, err)
	must(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := apply(ctx, client, &unstructured.Unstructured{Object: parse(t, widget)})
		if cluster.Absent(err) {
			return false, nil
		}
		return true, err
	}))
	return client, original
}

func apply(ctx context.Context, client *cluster.Client, u *unstructured.Unstructured, dryRun ...string) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: object.Manager, Force: new(true), DryRun: dryRun}
	return client.Patch(ctx, u, types.ApplyPatchType, u.Object, options)
}

// edit removes a key from one or two of a CRD's maps, or merges a fragment into them. The CRD keeps its kind and name.
func edit(t *testing.T, original *unstructured.Unstructured, random *rand.Rand) *unstructured.Unstructured {
	edited := original.DeepCopy()
	for range 1 + random.IntN(4)/3 {
		places := mapsIn(edited.Object)
		place := places[random.IntN(len(places))]
		if keys := slices.Sorted(maps.Keys(place)); len(keys) > 0 && random.IntN(8) == 0 {
			delete(place, keys[random.IntN(len(keys))])
			continue
		}
		fragment := parse(t, fragments[random.IntN(len(fragments))])
		more, hasFields := fragment["properties"].(map[string]any)
		if own, _ := place["properties"].(map[string]any); own != nil && hasFields {
			maps.Copy(own, more)
		} else {
			maps.Copy(place, fragment)
		}
	}
	edited.SetGroupVersionKind(original.GroupVersionKind())
	edited.SetName(original.GetName())
	return edited
}

func mapsIn(node any) (all []map[string]any) {
	items, _ := node.([]any)
	if content, isMap := node.(map[string]any); isMap {
		all = append(all, content)
		for _, key := range slices.Sorted(maps.Keys(content)) {
			items = append(items, content[key])
		}
	}
	for _, item := range items {
		all = append(all, mapsIn(item)...)
	}
	return all
}

func parse(t *testing.T, text string) (content map[string]any) {
	must(t, yaml.Unmarshal([]byte(text), &content))
	return content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
