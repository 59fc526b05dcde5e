package chart

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// Focus is the one line of one template whose reads are wanted. With no Line, it is the whole template. The zero value
// stands for all that makes the chart's objects.
type Focus struct {
	// File is a path in the repository.
	File string
	Line int
}

// analysis is what a chart can read, whatever its values.
type analysis struct {
	program *reads.Program
	members []member
	size    int
}

// member is a chart or one of its subcharts.
type member struct {
	under     reads.Path
	templates []string
	// texts has the default values and files that tpl could run. It is used only if runsTexts is set.
	texts     []string
	runsTexts bool
	reads     reads.Result
}

// Reads returns the values and files that a chart can read. It needs only the Input's files and values.
func Reads(in Input, focus Focus) (all reads.Result, err error) {
	a, err := rememberContent("reads", in.Content, func() (*analysis, error) { return analyse(in) }, func(a *analysis) int { return a.size })
	if err != nil {
		return all, err
	}
	if a.program.Defines(focus.File) { // Its line is reached from any template that calls it.
		focus = Focus{}
	}
	for _, text := range secret.Texts(in.Values) {
		all.Add(reads.OfFiles(text))
	}
	for _, m := range a.members {
		if focus.File != "" && !slices.Contains(m.templates, focus.File) {
			continue
		} else if focus.File != "" {
			m.reads, m.runsTexts = a.program.Reads(reads.Query{Names: []string{focus.File}, Under: m.under, Line: focus.Line})
		}
		all.Add(m.reads)
		if m.runsTexts {
			texts := slices.Concat(m.texts, secret.Texts(m.under.In(in.Values)), secret.Texts(in.Values["global"]))
			more, _ := a.program.Reads(reads.Query{Texts: texts, Under: m.under})
			all.Add(more)
		}
	}
	return all, nil
}

// ValuesThatRead returns the top-level values that hold a template. No other value bears on what Reads returns.
func ValuesThatRead(values map[string]any) map[string]any {
	reading := map[string]any{}
	for key, value := range values {
		if slices.ContainsFunc(secret.Texts(value), mayRead) {
			reading[key] = value
		}
	}
	return reading
}

func mayRead(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "Files")
}

func analyse(in Input) (*analysis, error) {
	c, err := load(in)
	if err != nil {
		return nil, err
	}
	a := &analysis{}
	texts := map[string]string{}
	a.add(c, in.Path, nil, nil, texts)
	a.program = reads.Parse(texts)
	for i := range a.members {
		m := &a.members[i]
		printing := slices.DeleteFunc(slices.Clone(m.templates), func(name string) bool {
			return isNotes(name) || strings.HasPrefix(path.Base(name), "_")
		})
		var found reads.Result
		found, m.runsTexts = a.program.Reads(reads.Query{Names: printing, Under: m.under})
		m.reads.Add(found)
	}
	return a, nil
}

// add adds a chart and its subcharts. inherited has the texts that the charts above give it as defaults.
func (a *analysis) add(c *helm.Chart, dir string, under reads.Path, inherited []string, texts map[string]string) {
	isPlain := func(text string) bool { return !strings.Contains(text, "{{") }
	defaults := slices.Concat(inherited, slices.DeleteFunc(secret.Texts(c.Values), isPlain))
	m := member{under: under, texts: slices.Clone(defaults)}
	for _, f := range c.Templates {
		m.templates = append(m.templates, path.Join(dir, f.Name))
		texts[path.Join(dir, f.Name)] = string(f.Data)
		m.reads.Add(reads.OfFiles(string(f.Data)))
		a.size += len(f.Data)
	}
	for _, f := range c.Files {
		if mayRun(f.Name) && !isPlain(string(f.Data)) {
			m.texts = append(m.texts, string(f.Data))
			a.size += len(f.Data)
		}
	}
	for _, text := range m.texts {
		m.reads.Add(reads.OfFiles(text))
	}
	for _, wanted := range c.Metadata.Dependencies {
		for condition := range strings.SplitSeq(wanted.Condition, ",") {
			m.reads.Values = append(m.reads.Values, reads.Read{Path: slices.Concat(under, strings.Split(strings.TrimSpace(condition), "."))})
		}
		for _, tag := range wanted.Tags {
			m.reads.Values = append(m.reads.Values, reads.Read{Path: reads.Path{"tags", tag}})
		}
	}
	a.members = append(a.members, m)
	for _, sub := range c.Dependencies() {
		for _, name := range namesOf(sub, c) {
			a.add(sub, path.Join(dir, "charts", name), append(slices.Clip(under), name), defaults, texts)
		}
	}
}

// namesOf returns the names under which a chart has a subchart.
func namesOf(sub, parent *helm.Chart) (names []string) {
	for _, wanted := range parent.Metadata.Dependencies {
		if wanted.Name == sub.Name() {
			names = append(names, cmp.Or(wanted.Alias, wanted.Name))
		}
	}
	if len(names) == 0 {
		return []string{sub.Name()}
	}
	return names
}

var (
	subchartFolders = regexp.MustCompile(`^(charts/[^/]+/)*`)
	alwaysRead      = regexp.MustCompile(
		`^((Chart|values|requirements)\.yaml|values\.schema\.json|templates/.*|crds/.*\.(?i:ya?ml|json)|charts/[^/]+\.tgz)$`)
)

// IsRead reports whether rendering reads a file of a chart's folder, if its templates read files by these patterns.
func IsRead(name string, patterns []string) bool {
	name = subchartFolders.ReplaceAllString(name, "")
	return alwaysRead.MatchString(name) || slices.ContainsFunc(patterns, func(pattern string) bool {
		at := strings.IndexAny(pattern, `*?[{\`)
		return name == pattern || (at >= 0 && strings.HasPrefix(name, pattern[:at]) &&
			strings.HasSuffix(name, pattern[strings.LastIndexAny(pattern, `*?]}\`)+1:]))
	})
}
