package chart

import (
	"fmt"
	"reflect"
	"strings"
	gotemplate "text/template"

	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
)

// asInValuesFile types a number as Helm does in a values file, which is what
// charts are written for. From a million up it stays an integer, since a
// float64 would print as 1e+06.
func asInValuesFile(n int64) any {
	if -1e6 < n && n < 1e6 {
		return float64(n)
	}
	return n
}

// numbers is the set of numbers among a chart's values that stay integers, though the chart expects floats.
type numbers map[int64]bool

func largeNumbers(values map[string]any) numbers {
	large := numbers{}
	template.Copy(values, func(n int64) any {
		if asInValuesFile(n) == any(n) {
			large[n] = true
		}
		return n
	})
	return large
}

// asFloat converts one of the large numbers to a float. It returns any other value as it is.
func (large numbers) asFloat(value any) any {
	if n, ok := value.(int64); ok && large[n] {
		return float64(n)
	}
	return value
}

// treatAsFloats makes the numbers behave as floats, in each template function that could tell them from floats.
func (large numbers) treatAsFloats(funcs gotemplate.FuncMap) {
	if len(large) == 0 {
		return
	}
	for _, name := range []string{"eq", "ne", "lt", "le", "gt", "ge"} {
		funcs[name] = large.comparison(name)
	}
	for _, name := range []string{"kindIs", "typeIs", "typeIsLike"} {
		is := funcs[name].(func(string, any) bool)
		funcs[name] = func(target string, value any) bool { return is(target, value) || is(target, large.asFloat(value)) }
	}
	for _, name := range []string{"kindOf", "typeOf"} {
		of := funcs[name].(func(any) string)
		funcs[name] = func(value any) string { return of(large.asFloat(value)) }
	}
	funcs["printf"] = large.printf
}

// comparison wraps a comparison function of text/template, which only a template can call.
func (large numbers) comparison(name string) func(a any, others ...any) (bool, error) {
	builtin := gotemplate.Must(gotemplate.New(name).Parse("{{" + name + " .A .B}}"))
	return func(a any, others ...any) (bool, error) {
		for _, b := range others {
			pair := struct{ A, B any }{a, b}
			if reflect.ValueOf(a).CanFloat() || reflect.ValueOf(b).CanFloat() {
				pair.A = large.asFloat(a)
				pair.B = large.asFloat(b)
			}
			var out strings.Builder
			if err := builtin.Execute(&out, pair); err != nil || out.String() == "true" {
				return err == nil, err
			}
		}
		return false, nil
	}
}

func (large numbers) printf(format string, args ...any) string {
	for i, arg := range args {
		if n, ok := arg.(int64); ok && large[n] {
			args[i] = eitherNumber(n)
		}
	}
	return fmt.Sprintf(format, args...)
}

// eitherNumber prints as a float under a float's verbs, and otherwise as an integer.
type eitherNumber int64

func (n eitherNumber) Format(state fmt.State, verb rune) {
	var value any = int64(n)
	if strings.ContainsRune("eEfFgG", verb) {
		value = float64(n)
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), value)
}
