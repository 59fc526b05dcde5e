package chart

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
)

// helmsOwn are the functions of Sprig that Helm removes or replaces.
var helmsOwn = []string{"env", "expandenv", "getHostByName", "fail", "toJson", "mustToJson", "fromJson"}

// execute returns each template's output, by its name.
func execute(c *helm.Chart, top common.Values, in Input, result *Result) (map[string]string, error) {
	funcs := template.Sprig()
	for _, name := range helmsOwn {
		delete(funcs, name)
	}
	chance := &drawer{Chance: in.Chance}
	chance.install(funcs)
	result.watch(funcs, in)
	if in.Shared {
		rememberYAML(funcs)
	}
	funcs[atFunc] = func(name string) string {
		result.Guess = ""
		in.At(inRepository(in.Path, strings.TrimSuffix(name, markerSuffix)))
		return ""
	}
	largeNumbers(in.Values).treatAsFloats(funcs)
	addMarkers(c)
	outputs, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), c, top)
	if err != nil {
		return nil, explain(err, in.Path)
	}
	result.Draws = chance.draws
	return outputs, nil
}

const atFunc, markerSuffix = "_at", "\x01"

// addMarkers puts a marker template beside each template. The marker prints nothing, and reports that its template runs
// next. This works because Helm runs a folder's templates in reverse order of their names.
func addMarkers(c *helm.Chart) {
	for _, member := range family(c) {
		member.Templates = slices.Clip(member.Templates) // Aliases of a subchart share the list.
		for _, f := range member.Templates {
			member.Templates = append(member.Templates,
				&common.File{Name: f.Name + markerSuffix, Data: []byte("{{" + atFunc + " .Template.Name}}")})
		}
	}
}

var (
	// errorPlace matches a place in one of Helm's errors. Its group leaves out the column.
	errorPlace = regexp.MustCompile(`([^\s(:"]+/templates/[^\s:]+:\d+)(?::\d+)?`)
	errorLead  = regexp.MustCompile(`^(?:(?:execution|parse) error at \([^)]*\):|\S+/templates/\S+)\s*`)
	// tplText is a value that Helm quotes, and that may be a secret.
	tplText = regexp.MustCompile(`(tpl function execution|cannot parse template)(?: for)? "(?:\\.|[^"\\])*"`)
)

func explain(err error, dir string) error {
	message := err.Error()
	place := dir
	if found := errorPlace.FindStringSubmatch(message); found != nil {
		place = inRepository(dir, found[1])
	}
	if strings.HasSuffix(message, `env" not defined`) {
		return fmt.Errorf("%s: a chart cannot read the environment; pass it in as a value", place)
	}
	if strings.Contains(message, "rendering template has a nested reference name") ||
		strings.Contains(message, "exceeded maximum template depth") {
		return fmt.Errorf("%s: rendering exceeds the limit of nested calls; end the recursion", place)
	}
	remedy := remedyFor(message)
	message = tplText.ReplaceAllString(message, "$1")
	message = errorPlace.ReplaceAllString(errorLead.ReplaceAllString(message, ""), "$1")
	return fmt.Errorf("%s: %s; %s", place, strings.TrimRight(strings.Join(strings.Fields(message), " "), "."), remedy)
}

// remedyFor chooses a remedy by how Helm's error begins, as Helm's errors have no types.
func remedyFor(message string) string {
	switch {
	case strings.HasPrefix(message, "execution error at"): // The chart called required or fail.
		return schema.Remedy
	case strings.HasPrefix(message, "parse error"):
		return "correct the template"
	}
	return "give the chart the value that this line expects, or correct the template"
}

// inRepository replaces the chart's name, with which Helm's paths begin, by the chart's path in the repository.
func inRepository(dir, name string) string {
	_, rest, _ := strings.Cut(name, "/")
	return dir + "/" + rest
}
