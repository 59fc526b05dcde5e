package vars

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// placeholder stands for a variable that only the cluster has. It must also do as a name, a label or a host.
func placeholder(name string) string {
	return "var-" + strings.Trim(strings.ToLower(strings.ReplaceAll(name, "_", "-")), "-")
}

// withOperator also matches the escape $$, so that $${NAME#v} is passed over.
var withOperator = regexp.MustCompile(`\$\$|\$\{([A-Za-z_]\w*)[^{}]*\}`)

// withoutOperators turns ${NAME#v} into ${NAME} for each unknown variable, so that its placeholder stays whole.
func (s *Set) withoutOperators(text string) string {
	return withOperator.ReplaceAllStringFunc(text, func(written string) string {
		if name := withOperator.FindStringSubmatch(written)[1]; name != "" && s.isUnknown(name) {
			return "${" + name + "}"
		}
		return written
	})
}

// Unknown names variables that have been given placeholders.
type Unknown []string

// Unknown returns those of some variables that get placeholders. The set may be nil.
func (s *Set) Unknown(names []string) (unknown Unknown) {
	for _, name := range names {
		if s != nil && s.isUnknown(name) {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// Unfill returns a text with ${NAME} in place of each placeholder.
func (u Unknown) Unfill(text string) string {
	if len(u) == 0 {
		return text
	}
	longestFirst := slices.SortedStableFunc(slices.Values(u), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, name := range longestFirst {
		pairs = append(pairs, placeholder(name), "${"+name+"}")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// IsIn reports whether a text holds a placeholder.
func (u Unknown) IsIn(text string) bool {
	return slices.ContainsFunc(u, func(name string) bool { return strings.Contains(text, placeholder(name)) })
}
