package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

func quote(text string) string { return fmt.Sprintf("%.80q", text) }

// present reports whether a required field is set. If it is not, present reports a fault.
func (f field) present(text string) bool {
	if strings.TrimSpace(text) == "" {
		f.fail("%s is missing or empty; give it a value", f.name)
		return false
	}
	return true
}

// checkableNow reports whether text can be checked now: it is not empty, and not a template. For a template,
// it checks only the syntax.
func (f field) checkableNow(text string) bool {
	if !f.templated || !strings.Contains(text, "{{") {
		return text != ""
	}
	tree := parse.Tree{Name: f.name, Mode: parse.SkipFuncCheck}
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		f.fail(`%v; correct it, or write {{ "{{" }} for the braces themselves`, err)
	}
	return false
}

// literal reports whether text is free of templates. If it is not, literal reports a fault.
func (f field) literal(text string) bool {
	if strings.Contains(text, "{{") {
		f.fail("%s may not be a template; write it out, as it is needed before there are values", f.name)
		return false
	}
	return true
}

// checkName accepts only a name that is valid both in any object's name and in a label.
func (f field) checkName(name string) {
	if f.present(name) && f.literal(name) && len(validation.IsDNS1123Label(name)) > 0 {
		f.fail("%s %s is not valid in Kubernetes; use up to 63 lower-case letters, digits and inner hyphens", f.name, quote(name))
	}
}

// checkUnique reports a name that an earlier item has, and adds it to seen.
func (f field) checkUnique(name string, seen map[string]Place) {
	if first, repeated := seen[name]; repeated && name != "" {
		f.fail("the name %s is used twice, first at %s; rename one", quote(name), first)
		return
	}
	seen[name] = f.place
}

func (f field) checkWord(word string, known ...string) {
	if !slices.Contains(known, word) {
		f.fail("%s cannot be %s; %s", f.name, quote(word), Suggest(word, known))
	}
}

func (f field) parseRange(text string) version.Range {
	r, err := version.ParseRange(text)
	f.check(err)
	if r.IsEmpty() {
		f.fail("%s: no version can be in %s; all its terms must hold at once, so put || between alternatives", f.name, quote(text))
	}
	return r
}

func (f field) checkOptionalRange(text string) {
	if text != "" {
		f.parseRange(text)
	}
}

func (f field) checkDuration(text string) {
	if !f.checkableNow(text) {
		return
	}
	if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && days > 0 && strings.HasSuffix(text, "d") {
		f.fail("%s %s is not a length of time, whose largest unit is the hour; write %dh", f.name, quote(text), 24*days)
	} else if d, err := time.ParseDuration(text); err != nil || !f.allowsDuration(d) {
		f.fail("%s %s is not a length of time; write it as in 90s, 10m or 48h", f.name, quote(text))
	}
}

// allowsDuration refuses a negative duration, and a timeout of zero.
func (f field) allowsDuration(d time.Duration) bool {
	if f.name == "timeout" {
		return d > 0
	}
	return d >= 0
}

// checkCEL checks a CEL condition. It also refuses the variables in absent, which are null in this field: a condition
// that reads them would wait for ever.
func (f field) checkCEL(source string, absent ...string) {
	if !f.checkableNow(source) {
		return
	}
	f.check(expr.Check(source))
	for _, variable := range absent {
		if expr.Reads(source, variable) {
			f.fail("%s reads %s, and there is none here; "+
				"read the cluster with get(apiVersion, kind, namespace, name)", f.name, variable)
		}
	}
}

// refuseQueries refuses promql in a condition that may be evaluated at rest.
func (f field) refuseQueries(source string) {
	if expr.Queries(source) {
		f.fail("%s may not call promql, as nothing is queried at rest; "+
			"use it in a check, a wait, a verify or a rollout's done", f.name)
	}
}

var outsidePattern = regexp.MustCompile(`^(/|[A-Za-z]:|[a-z+]+://)`)

// resolvePath turns a path that is relative to dir into a path from the top of the repository.
func (f field) resolvePath(dir, relative string) (string, bool) {
	resolved := path.Join(dir, relative)
	switch {
	case !f.present(relative):
	case outsidePattern.MatchString(relative), !fs.ValidPath(resolved):
		f.fail("%s %s is outside the repository; copy it in, and give a relative path", f.name, quote(relative))
	case strings.Contains(relative, `\`):
		f.fail("%s %s has a backslash; write paths with /", f.name, quote(relative))
	default:
		return resolved, true
	}
	return "", false
}

var pointerPattern = regexp.MustCompile(`^(/([^~/]|~[01])*)+$`)

func (f field) checkPointer(pointer string) {
	if !pointerPattern.MatchString(pointer) {
		f.fail("%s: %s is not a JSON pointer; write it as in /spec/replicas, with ~1 for a / inside a key", f.name, quote(pointer))
	}
}

// refuse reports a field that is set where it would do nothing.
func (f field) refuse(isSet bool, where string) {
	if isSet {
		f.fail("%s does nothing %s; remove it", f.name, where)
	}
}
