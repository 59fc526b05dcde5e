package chart

import (
	"hash/maphash"
	"math"
	"strconv"
	"strings"
	gotemplate "text/template"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// rememberYAML replaces Helm's fromYaml and toYaml by functions that give the same results, and remember them.
func rememberYAML(funcs gotemplate.FuncMap) {
	funcs["fromYaml"] = fromYAML
	funcs["toYaml"] = toYAML
}

func fromYAML(text string) map[string]any {
	parsed, _ := remember("fromYaml", text, func() (map[string]any, error) {
		parsed := map[string]any{}
		if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
			parsed["Error"] = err.Error()
		}
		return parsed, nil
	})
	return runtime.DeepCopyJSON(parsed)
}

func toYAML(value any) string {
	write := func() (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	hash, isPlain := hashTree(value, 0)
	if !isPlain {
		text, _ := write() // Helm gives "" for an error.
		return text
	}
	text, _ := rememberSized(textKey{"toYaml", strconv.FormatUint(hash, 16)}, write, func(text string) int { return len(text) + entrySize })
	return text
}

// entrySize is about what it costs to remember an empty text.
const entrySize = 200

// maxHashDepth ends the walk of a value that holds itself.
const maxHashDepth = 200

// hashSeed is drawn in each process, so that no chart can be written to make two values collide.
var hashSeed = maphash.MakeSeed()

// hashTree hashes a value with no sorting and no copy. It is not plain if it has a type that YAML is not parsed into.
func hashTree(value any, depth int) (hash uint64, isPlain bool) {
	mix := func(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }
	const ofText, ofNumber, ofBool, ofNothing, ofList, ofMap = 1, 2, 3, 4, 5, 6
	switch value := value.(type) {
	case string:
		return mix(ofText, maphash.String(hashSeed, value)), true
	case float64:
		return mix(ofNumber, math.Float64bits(value)), true
	case bool:
		return mix(ofBool, maphash.Comparable(hashSeed, value)), true
	case nil:
		return mix(ofNothing, 0), true
	case []any:
		if value == nil || depth > maxHashDepth {
			return 0, false
		}
		for _, item := range value {
			ofItem, isPlain := hashTree(item, depth+1)
			if !isPlain {
				return 0, false
			}
			hash = mix(hash, ofItem)
		}
		return mix(ofList, hash), true
	case map[string]any:
		if value == nil || depth > maxHashDepth {
			return 0, false
		}
		for key, field := range value {
			ofField, isPlain := hashTree(field, depth+1)
			if !isPlain {
				return 0, false
			}
			hash += mix(maphash.String(hashSeed, key), ofField) // A sum is the same in any order.
		}
		return mix(ofMap, hash), true
	}
	return 0, false
}
