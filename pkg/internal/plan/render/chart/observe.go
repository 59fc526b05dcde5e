package chart

import (
	"path"
	"reflect"
	"slices"
	"strings"
	gotemplate "text/template"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
)

// A Guess is something that only a cluster can tell a chart, and that is made up when there is no cluster.
type Guess string

// The guesses.
const (
	NothingFound   Guess = "lookup"
	APIMissing     Guess = "api"
	DefaultVersion Guess = "version"
)

// Observed is what a chart did while it was rendered.
type Observed struct {
	// Repeatable is set if the chart used neither random values nor the clock.
	Repeatable bool
	// LookedUp lists the objects that the chart asked for. An ID with no name is a request for a list.
	LookedUp []object.ID
	// Guess is a guess that the last template to run was given, and so may be why that template failed.
	Guess Guess
}

// watch makes the functions report to o.
func (o *Observed) watch(funcs gotemplate.FuncMap, in Input) {
	o.Repeatable = true
	for name, original := range funcs {
		if template.Repeatable(name) {
			continue
		}
		fn := reflect.ValueOf(original)
		funcs[name] = reflect.MakeFunc(fn.Type(), func(args []reflect.Value) []reflect.Value {
			o.Repeatable = false
			if fn.Type().IsVariadic() {
				return fn.CallSlice(args)
			}
			return fn.Call(args)
		}).Interface()
	}
	funcs["lookup"] = func(apiVersion, kind, namespace, name string) (found map[string]any, err error) {
		id := object.ID{Group: groupOf(apiVersion), Kind: kind, Namespace: namespace, Name: name}
		if !slices.Contains(o.LookedUp, id) {
			o.LookedUp = append(o.LookedUp, id)
		}
		found = map[string]any{}
		if in.Lookup != nil {
			found, err = in.Lookup(apiVersion, kind, namespace, name)
		}
		if in.Offline && len(found) == 0 {
			o.Guess = NothingFound
		}
		return found, err
	}
}

// denied notes that the chart was told that the cluster lacks an API.
func (o *Observed) denied(api string) {
	if o.Guess == "" && Custom(api) {
		o.Guess = APIMissing
	}
}

// Custom reports whether an item of Result.Asked is about an API that is not built into Kubernetes.
func Custom(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && object.ID{Group: group}.Custom()
}

func groupOf(apiVersion string) string { return strings.TrimPrefix(path.Dir(apiVersion), ".") }
