package catalog

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// A merger lays one node over another. Neither node is null.
type merger func(under, over *node) *node

var mergeRelease = mergeFields(map[string]merger{
	"values":  stackValues,
	"actions": addByName,
	"checks":  addByName,
	"rules":   addByName,
}, replace)

var mergeEntry = mergeFields(map[string]merger{
	"values":   stackValues,
	"vars":     mergeFields(nil, replace),
	"patches":  add,
	"images":   add,
	"approved": add,
	"rules":    addByName,

	"valuesFiles": add,
	"components":  addByName,
	"checks":      addByName,
	"actions":     addByName,
}, replace)

var mergeCluster = mergeFields(map[string]merger{
	"labels":   mergeFields(nil, replace),
	"vars":     mergeFields(nil, replace),
	"products": mergeFields(nil, mergeEntry),
	"freezes":  add,

	"apiVersions": add,
	"mirrors":     mergeFields(nil, replace),
	"prometheus":  mergeFields(nil, replace),
	"reports":     mergeFields(nil, replace),
}, replace)

func replace(_, over *node) *node { return over }

// whenBoth merges two nodes if both are of the given kind. Otherwise it returns the node that has the wrong kind, so
// that decoding reports it.
func whenBoth(kind yaml.Kind, under, over *node, merge func(merged *node)) *node {
	switch {
	case !over.is(kind):
		return over
	case !under.is(kind):
		return under
	}
	merged := *over
	merge(&merged)
	return &merged
}

func mergeFields(special map[string]merger, others merger) merger {
	return func(under, over *node) *node {
		return whenBoth(yaml.MappingNode, under, over, func(merged *node) {
			merged.fields = maps.Clone(under.fields)
			for name, field := range over.fields {
				switch old := under.get(name); {
				case old.isNull(), field.isExplicitNull():
					merged.fields[name] = field
				case field.isBlank():
				case special[name] != nil:
					merged.fields[name] = special[name](old, field)
				default:
					merged.fields[name] = others(old, field)
				}
			}
		})
	}
}

// stackValues leaves the merging to MergeValues, once the layers are decoded.
func stackValues(under, over *node) *node {
	return whenBoth(yaml.MappingNode, under, over, func(merged *node) { merged.under = under })
}

func add(under, over *node) *node {
	return whenBoth(yaml.SequenceNode, under, over, func(merged *node) {
		merged.items = slices.Concat(under.items, over.items)
	})
}

// addByName joins two lists. An item replaces an earlier item of the same name, and takes its position.
func addByName(under, over *node) *node {
	return whenBoth(yaml.SequenceNode, under, over, func(merged *node) {
		merged.items = slices.Clone(under.items)
		positions := map[string]int{}
		for i, item := range under.items {
			positions[item.get("name").text()] = i
		}
		for _, item := range over.items {
			name := item.get("name").text()
			if i, replaces := positions[name]; replaces && name != "" {
				merged.items[i] = item
				delete(positions, name)
			} else {
				merged.items = append(merged.items, item)
			}
		}
	})
}
