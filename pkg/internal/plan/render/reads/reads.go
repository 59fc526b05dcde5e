// Package reads works out which values and files some templates can read, without running them. It is pure.
//
// Where it cannot follow a value, it takes all of that value as read.
package reads

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Path leads to a value, by the keys of maps. In a Read, a key may be Any.
type Path []string

// Any stands for each key of a map, and in a file's name for any text.
const Any = "*"

func (p Path) String() string { return strings.Join(p, ".") }

// Names returns each path as a text.
func Names(paths []Path) (names []string) {
	for _, path := range paths {
		names = append(names, path.String())
	}
	return names
}

func (p Path) with(keys ...string) Path { return slices.Concat(p, keys) }

// In returns the value that the path leads to, or nil.
func (p Path) In(values map[string]any) any {
	value, _, _ := unstructured.NestedFieldNoCopy(values, p...)
	return value
}

// Leaves returns the path of each value that is neither a map nor null, in order. A list is one value.
func Leaves(values map[string]any) (leaves []Path) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if inner, isMap := values[key].(map[string]any); isMap {
			for _, leaf := range Leaves(inner) {
				leaves = append(leaves, Path{key}.with(leaf...))
			}
		} else if values[key] != nil {
			leaves = append(leaves, Path{key})
		}
	}
	return leaves
}

// Read is one use of a value.
type Read struct {
	Path Path
	// Whole is set if all that is below the path is used. Otherwise the value is only tested.
	Whole bool
}

// Reaches reports whether the read can see a leaf.
func (r Read) Reaches(leaf Path) bool {
	for i, key := range r.Path[:min(len(r.Path), len(leaf))] {
		if key != Any && key != leaf[i] {
			return false
		}
	}
	return r.Whole || len(r.Path) >= len(leaf)
}

// Result is what some templates can read.
type Result struct {
	Values []Read
	// Files has the patterns by which a chart's own files are read. Computed has those of them that hold Any in place of
	// a part that a template works out.
	Files, Computed []string
}

// Add adds what other templates can read.
func (r *Result) Add(other Result) {
	r.Values = slices.Concat(r.Values, other.Values)
	r.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Files, other.Files))))
	r.Computed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Computed, other.Computed))))
}

// Unread returns the leaves that nothing can read.
func (r Result) Unread(leaves []Path) []Path {
	byKey := map[string][]Read{}
	for _, read := range r.Values {
		key := append(slices.Clip(read.Path), Any)[0]
		byKey[key] = append(byKey[key], read)
	}
	return slices.DeleteFunc(slices.Clone(leaves), func(leaf Path) bool {
		reaches := func(read Read) bool { return read.Reaches(leaf) }
		return slices.ContainsFunc(byKey[leaf[0]], reaches) || slices.ContainsFunc(byKey[Any], reaches)
	})
}

var inCondition = regexp.MustCompile(`\bvalues((?:\.\??\w+)+|\[)(\()?`)

// OfCondition returns what a text reads if it is CEL.
func OfCondition(text string) (result Result) {
	for _, match := range inCondition.FindAllStringSubmatch(text, -1) {
		path := strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(".?[", r) })
		if isCall := match[2] != ""; isCall && len(path) > 0 {
			path = path[:len(path)-1]
		}
		result.Values = append(result.Values, Read{Path: path, Whole: true})
	}
	return result
}

var fileUse = regexp.MustCompile(`(?:\.Files\b|"Files")(?:\.(?:Get|GetBytes|Lines|Glob) +(?:"([^"\\]*)"|\( *printf +"([^"\\]*)"))?`)

// OfFiles returns the files that a chart's template can read. Unless it names them on the spot, that may be any file.
func OfFiles(text string) (result Result) {
	if !strings.Contains(text, "Files") {
		return result
	}
	for _, match := range fileUse.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			result.Add(Result{Files: []string{match[1]}})
		} else {
			pattern := []string{cmp.Or(verb.ReplaceAllString(match[2], Any), Any)}
			result.Add(Result{Files: pattern, Computed: pattern})
		}
	}
	return result
}

// Everything is the result for templates that could not be followed.
var Everything = Result{Values: []Read{{Whole: true}}, Files: []string{Any}, Computed: []string{Any}}

// Unknown says which values a rendering without a cluster has had to make up, or do without.
type Unknown struct {
	// Placeholders has the leaves that stand for encrypted values.
	Placeholders []Path
	// Open is set if the cluster has more values. Any value may then be another, but for those that Given fills in.
	Open  bool
	Given map[string]any
}

// Affects reports whether a read may see something else in the cluster.
func (u Unknown) Affects(read Read) bool {
	if slices.ContainsFunc(u.Placeholders, read.Reaches) {
		return true
	}
	if !u.Open {
		return false
	}
	for end := range len(read.Path) + 1 {
		switch value := read.Path[:end].In(u.Given).(type) {
		case map[string]any:
			if end == len(read.Path) {
				return read.Whole || len(value) == 0
			}
		case []any:
			return len(value) == 0
		default:
			return value == nil || value == ""
		}
	}
	return true
}
