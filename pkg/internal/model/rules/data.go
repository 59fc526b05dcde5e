package rules

import (
	_ "embed"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

//go:embed data.yaml
var dataFile []byte

type dataRules struct {
	// Kinds has the kinds of each group.
	Kinds  map[string][]string `json:"kinds"`
	Fields []string            `json:"fields"`
}

var builtInData = sync.OnceValue(func() (file dataRules) {
	if err := yaml.UnmarshalStrict(dataFile, &file); err != nil {
		panic(err)
	}
	return file
})

// DataKinds returns the custom kinds that are known to hold data.
func DataKinds() (kinds []schema.GroupKind) {
	for group, names := range builtInData().Kinds {
		for _, name := range names {
			kinds = append(kinds, schema.GroupKind{Group: group, Kind: name})
		}
	}
	return kinds
}

// IsData reports whether an object holds data by itself, whatever it owns.
func IsData(u *unstructured.Unstructured) bool {
	id := object.IDOf(u)
	if !id.Custom() {
		return id.HoldsData()
	}
	return slices.Contains(builtInData().Kinds[id.Group], id.Kind) || slices.ContainsFunc(builtInData().Fields, func(pointer string) bool {
		_, found := fields.At(u.Object, pointer)
		return found
	})
}

// Holdings is the data that depends on an object.
type Holdings struct {
	// Takes has the data that is deleted with the object. That may be the object itself.
	Takes []object.ID
	// Claims has the claims of its StatefulSets that it does not take along. Without a cluster, it has their templates.
	Claims []object.ID
	// Unknown says why a custom resource may take more along, or is "".
	Unknown string
}

// Declared returns the holdings that an object's manifest shows.
func Declared(o *object.Object) Holdings {
	held := Holdings{Claims: o.ClaimTemplates()}
	if (o.ID.Custom() || o.ID.HoldsData()) && IsData(o.Content()) {
		held.Takes = []object.ID{o.ID}
	}
	return held
}

// AtStake returns the data that the deletion of an object needs consent for. An object whose holdings cannot be known
// counts as data.
func (h Holdings) AtStake(holder object.ID) []object.ID {
	if h.Unknown != "" && !slices.Contains(h.Takes, holder) {
		return append([]object.ID{holder}, h.Takes...)
	}
	return h.Takes
}

// Describe says what the deletion of an object would take, as the end of a sentence. Something must be at stake.
func (h Holdings) Describe(holder object.ID) string {
	along := slices.DeleteFunc(slices.Clone(h.Takes), func(id object.ID) bool { return id == holder })
	switch {
	case len(along) > 0:
		return "its deletion would take " + object.Some(along, 5) + " along"
	case len(h.Takes) > 0:
		return "it holds data"
	}
	return "it may hold data, and " + h.Unknown + "; allow that, or give it the rule prune: always"
}
