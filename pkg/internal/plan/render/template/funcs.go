package template

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// unrepeatable are the functions that Sprig calls hermetic, though they use chance, the clock or the time zone.
var unrepeatable = []string{
	"ago", "bcrypt", "encryptAES", "genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
	"genSignedCert", "genSignedCertWithKey", "htpasswd", "mustToDate", "randInt", "shuffle", "toDate",
}

// Sprig returns all of Sprig's functions, with keys and values in a fixed order.
func Sprig() gotemplate.FuncMap {
	funcs := sprig.TxtFuncMap()
	funcs["keys"] = sortedKeys
	funcs["values"] = sortedValues
	return funcs
}

var repeatable = sync.OnceValue(func() gotemplate.FuncMap {
	funcs := Sprig()
	hermetic := sprig.HermeticTxtFuncMap()
	maps.DeleteFunc(funcs, func(name string, _ any) bool { return hermetic[name] == nil || slices.Contains(unrepeatable, name) })
	funcs["toYaml"] = toYAML
	funcs["required"] = required
	return funcs
})

// Repeatable reports whether one of Sprig's functions always gives the same result for the same arguments.
func Repeatable(name string) bool { return repeatable()[name] != nil && name != "durationRound" }

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

func toYAML(value any) (string, error) {
	data, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}
