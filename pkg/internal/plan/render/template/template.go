// Package template fills in Hopwise's own templates: Go's, with repeatable
// functions only, in which a missing value is an error and a value stays text.
package template

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	gotemplate "text/template"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Suffix ends the name of a file that is a template.
const Suffix = ".tmpl"

// Scope is what a template sees, by top-level name. It holds JSON types only.
type Scope map[string]any

// Template is a parsed template.
type Template struct {
	place  string
	isFile bool
	parsed *gotemplate.Template
	uses   uses
}

// parseFile parses a file's content.
func parseFile(name string, data []byte) (*Template, error) {
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, yamlfile.InFile(name, err)
	}
	return (&Template{place: name, isFile: true}).parse(string(text))
}

// parseString parses a string that was found at place.
func parseString(place, text string) (*Template, error) {
	return (&Template{place: place}).parse(text)
}

// mainName stands for the place in Go's errors, which are taken apart again.
const mainName = "main template"

func (t *Template) parse(text string) (_ *Template, err error) {
	if t.parsed, err = gotemplate.New(mainName).Funcs(new(run).funcs(text)).Parse(text); err != nil {
		return nil, t.explain(err)
	}
	t.uses = uses{text: text, lines: map[string]int{}}
	for _, defined := range t.parsed.Templates() {
		makeStrict(defined.Tree, defined == t.parsed, &t.uses)
	}
	return t, nil
}

// Sees returns the names in scope that the template could read.
func (t *Template) Sees(scope Scope) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(scope)), func(name string) bool {
		return !t.uses.whole && t.uses.lines[name] == 0
	})
}

var elsewhere = map[string]string{
	"From":    "only actions see .From, so that an upgraded cluster equals a fresh install; move this to an action",
	"Unit":    ".Unit exists only in a rollout's beforeEach and afterEach, and in its patch's merge or json; move this there",
	"Object":  ".Object exists only in a patch's merge or json; move this there",
	"Release": "only charts see .Release; use .Name and .Namespace",
}

// Check refuses a top-level name that scope lacks, even in a branch that is not taken.
func (t *Template) Check(scope Scope) error {
	for _, name := range slices.Sorted(maps.Keys(t.uses.lines)) {
		if _, found := scope[name]; found {
			continue
		}
		reason, known := elsewhere[name]
		if !known {
			reason = fmt.Sprintf("there is no .%s; use one of .%s", name, strings.Join(slices.Sorted(maps.Keys(scope)), ", ."))
		}
		return t.errorAt(fmt.Sprint(t.uses.lines[name]), reason)
	}
	return nil
}

var (
	goError = regexp.MustCompile(
		`(?s)^template: ` + mainName + `:(\d+)(?::\d+)?: (?:executing "[^"]*" at <.*?>: )?(?:error calling (?:_\w+|required|fail): )?(.*)$`,
	)
	undefined = regexp.MustCompile(`^function "(\w+)" not defined$`)
)

func (t *Template) explain(err error) error {
	parts := goError.FindStringSubmatch(err.Error())
	if parts == nil {
		return fmt.Errorf("%s: %w", t.place, err)
	}
	message := parts[2]
	if name := undefined.FindStringSubmatch(message); name != nil && Sprig()[name[1]] != nil {
		message = name[1] + " is not allowed: a template cannot use the environment, the network, the clock or chance; " +
			"pass the result in as a value"
	} else if name != nil {
		message += `; use one of Sprig's, or write {{ "{{" }} for braces that are meant for another program`
	}
	return t.errorAt(parts[1], message)
}

func (t *Template) errorAt(line, message string) error {
	if t.isFile {
		return fmt.Errorf("%s:%s: %s", t.place, line, message)
	}
	return fmt.Errorf("%s: %s", t.place, message)
}
