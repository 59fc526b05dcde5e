package reads

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// Program is templates that can call each other.
type Program struct {
	trees map[string]*parse.Tree
	texts map[string]string
}

// Parse parses templates, by their names. It leaves out one that does not parse, as that cannot run either.
func Parse(texts map[string]string) *Program {
	p := &Program{trees: map[string]*parse.Tree{}, texts: texts}
	// As in Helm, a definition in a chart beats one of the same name in its subcharts.
	names := slices.SortedFunc(maps.Keys(texts), func(a, b string) int {
		return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
	})
	for _, name := range names {
		maps.Copy(p.trees, parseText(name, texts[name]))
	}
	return p
}

func parseText(name, text string) map[string]*parse.Tree {
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	return trees
}

var definition = regexp.MustCompile(`\{\{-?\s*define\s`)

// Defines reports whether a template defines others.
func (p *Program) Defines(name string) bool { return definition.MatchString(p.texts[name]) }

// Query says which templates run.
type Query struct {
	// Names has templates of the program, and Texts more of them.
	Names, Texts []string
	// Under is the path of the values that they see as .Values, as for a subchart.
	Under Path
	// Line, unless zero, leaves out of each named template what cannot bear on that line.
	Line int
}

// Reads returns what the templates can read. It also reports whether they run texts as templates, with tpl.
func (p *Program) Reads(q Query) (_ Result, runsTexts bool) {
	w := &walker{program: p, under: q.Under, found: map[string]bool{}, called: map[string]bool{}, running: map[string]bool{}}
	for _, name := range q.Names {
		if tree := p.trees[name]; tree != nil {
			if p.Defines(name) { // The line may be in a definition, which any part could call.
				q.Line = 0
			}
			w.list(tree.Root, newFrame(top).before(p.texts[name], q.Line))
		}
	}
	for _, text := range q.Texts {
		w.runText(text)
	}
	if w.computesKeys {
		for _, literal := range w.literals {
			if !strings.Contains(literal, Any) {
				w.note(Path{"Values"}.with(strings.Split(literal, ".")...), true)
			}
		}
	}
	w.followGrafts()
	return w.result, w.runsTexts
}

// walker follows values through templates.
type walker struct {
	program *Program
	under   Path
	result  Result
	// found has each read, and called each call of a template, that has been met.
	found, called map[string]bool
	// noted has each read, by its place in the scope.
	noted  []Read
	grafts []graft
	// running has the templates that have called the present one.
	running   map[string]bool
	runsTexts bool
	// computesKeys is set if a top-level key is worked out. It is then taken to be among the literals, as in "auth.password".
	computesKeys bool
	literals     []string
}

// frame is what a statement can see.
type frame struct {
	dot       value
	variables map[string]*value
	// lineStart and lineEnd are the places of the only line that matters. lineEnd is zero if all do.
	lineStart, lineEnd parse.Pos
}

func newFrame(dot value) frame {
	return frame{dot: dot, variables: map[string]*value{"$": &dot}}
}

func (f frame) before(text string, line int) frame {
	for content := range strings.Lines(text) {
		if line--; line < 0 {
			break
		}
		f.lineStart = f.lineEnd
		f.lineEnd += parse.Pos(len(content))
	}
	return f
}

// assigns matches a statement that can change what a later statement sees.
var assigns = regexp.MustCompile(`\$\w* :?= `)

func (w *walker) list(list *parse.ListNode, f frame) {
	if list == nil {
		return
	}
	f.variables = maps.Clone(f.variables)
	for i, node := range list.Nodes {
		if f.lineEnd > 0 {
			endsEarlier := i+1 < len(list.Nodes) && list.Nodes[i+1].Position() <= f.lineStart
			if node.Position() >= f.lineEnd || (endsEarlier && !assigns.MatchString(node.String())) {
				continue
			}
		}
		w.statement(node, f)
	}
}

func (w *walker) statement(node parse.Node, f frame) {
	switch n := node.(type) {
	case *parse.ActionNode:
		if result := w.pipe(n.Pipe, f); len(n.Pipe.Decl) == 0 {
			w.use(result)
		}
	case *parse.TemplateNode:
		w.call(n.Name, w.pipe(n.Pipe, f))
	case *parse.IfNode:
		w.branch(&n.BranchNode, f, func(value) value { return f.dot })
	case *parse.WithNode:
		w.branch(&n.BranchNode, f, func(tested value) value { return tested })
	case *parse.RangeNode:
		w.branch(&n.BranchNode, f, func(items value) value {
			w.test(items.field(Any))
			return items.field(Any)
		})
	}
}

// branch follows an if, a with or a range. The function gives the dot of its body.
func (w *walker) branch(n *parse.BranchNode, f frame, dotOf func(value) value) {
	f.variables = maps.Clone(f.variables)
	tested := w.pipe(n.Pipe, f)
	w.test(tested)
	body := f
	body.dot = dotOf(tested)
	if last := len(n.Pipe.Decl) - 1; n.Type() == parse.NodeRange && last >= 0 {
		f.variables[n.Pipe.Decl[0].Ident[0]] = &value{}
		f.variables[n.Pipe.Decl[last].Ident[0]] = new(body.dot)
	}
	w.list(n.List, body)
	w.list(n.ElseList, f)
}

// call follows each template whose name fits a pattern.
func (w *walker) call(pattern string, argument value) {
	key := pattern + argument.key()
	if w.called[key] {
		return
	}
	w.called[key] = true
	if w.running[pattern] { // It calls itself, and may reach anything below its argument.
		w.useAllButScope(argument)
		return
	}
	w.running[pattern] = true
	defer delete(w.running, pattern)
	if tree := w.program.trees[pattern]; tree != nil {
		w.list(tree.Root, newFrame(argument))
		return
	}
	fits := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	for _, name := range slices.Sorted(maps.Keys(w.program.trees)) {
		if fits.MatchString(name) {
			w.list(w.program.trees[name].Root, newFrame(argument))
		}
	}
}

// runText follows a text that tpl may run.
func (w *walker) runText(text string) {
	if strings.Contains(text, "{{") {
		for _, tree := range parseText("tpl", text) {
			w.list(tree.Root, newFrame(top))
		}
	}
}

// use notes that all of a value is read.
func (w *walker) use(v value) {
	for _, origin := range v.origins {
		w.note(origin, true)
	}
	for _, item := range v.items {
		w.use(item)
	}
}

// test notes that a value is looked at, but not what is in it.
func (w *walker) test(v value) {
	for _, origin := range v.origins {
		if len(origin) > 1 {
			w.note(origin, false)
		}
	}
}

func (w *walker) note(origin Path, whole bool) {
	key := fmt.Sprint(origin, whole)
	if w.found[key] {
		return
	}
	w.found[key] = true
	w.noted = append(w.noted, Read{origin, whole})
	add := func(path Path) { w.result.Values = append(w.result.Values, Read{Path: path, Whole: whole}) }
	switch {
	case len(origin) == 0:
		add(w.under)
	case origin[0] == "Subcharts" && len(origin) > 2 && origin[2] == "Values":
		add(w.under.with(origin[1]).with(origin[3:]...))
	case origin[0] == "Subcharts" && len(origin) <= 2:
		add(w.under.with(origin[1:]...))
	case origin[0] == "Values":
		add(w.under.with(origin[1:]...))
		// A subchart also sees the globals of the charts above it.
		for above := range len(w.under) {
			if len(origin) == 1 {
				add(w.under[:above].with("global"))
			} else if origin[1] == "global" {
				add(w.under[:above].with(origin[1:]...))
			}
		}
	}
}
