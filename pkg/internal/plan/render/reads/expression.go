package reads

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// pipe returns the result of a pipeline, and gives it to the pipeline's variable.
func (w *walker) pipe(pipe *parse.PipeNode, f frame) (result value) {
	if pipe == nil {
		return result
	}
	var piped []value
	for _, command := range pipe.Cmds {
		result = w.command(command, piped, f)
		piped = []value{result}
	}
	for _, declared := range pipe.Decl {
		if known := f.variables[declared.Ident[0]]; pipe.IsAssign && known != nil {
			*known = either(*known, result)
		} else {
			f.variables[declared.Ident[0]] = new(result)
		}
	}
	return result
}

func (w *walker) command(command *parse.CommandNode, piped []value, f frame) value {
	var arguments []value
	for _, node := range command.Args[1:] {
		arguments = append(arguments, w.operand(node, f))
	}
	arguments = append(arguments, piped...)
	if function, isFunction := command.Args[0].(*parse.IdentifierNode); isFunction {
		isMerge := strings.Contains(strings.ToLower(function.Ident), "merge")
		if isMerge && len(command.Args) > 1 {
			w.change(command.Args[1], arguments[0], either(arguments[1:]...), f)
		} else if function.Ident == "set" && len(arguments) == 3 {
			w.use(arguments[1])
			added := value{items: map[string]value{arguments[1].asKey(): arguments[2]}}
			w.change(command.Args[1], arguments[0], added, f)
			return either(arguments[0], added)
		}
		return w.function(function.Ident, arguments)
	}
	head := w.operand(command.Args[0], f)
	if len(arguments) == 0 {
		return head
	}
	// It is a method, such as .Values.Table.
	for _, origin := range head.origins {
		if len(origin) > 1 {
			w.note(origin[:len(origin)-1], true)
		}
	}
	return w.useAll(arguments)
}

func (w *walker) operand(node parse.Node, f frame) value {
	switch n := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return f.dot.field(n.Ident...)
	case *parse.VariableNode:
		return cmp.Or(f.variables[n.Ident[0]], &value{}).field(n.Ident[1:]...)
	case *parse.ChainNode:
		return w.operand(n.Node, f).field(n.Field...)
	case *parse.PipeNode:
		return w.pipe(n, f)
	case *parse.StringNode:
		w.literals = append(w.literals, n.Text)
		w.runText(n.Text)
		return value{text: n.Text, isLiteral: true}
	}
	return value{}
}

// change follows a set or a merge, which adds to the map that is its first argument.
func (w *walker) change(written parse.Node, target, added value, f frame) {
	for _, origin := range target.origins {
		w.grafts = append(w.grafts, graft{origin, added})
	}
	switch n := written.(type) {
	case *parse.PipeNode, *parse.IdentifierNode: // Any other map is new, and only the result has it.
		return
	case *parse.VariableNode:
		if variable := f.variables[n.Ident[0]]; variable != nil && len(n.Ident) == 1 && n.Ident[0] != "$" {
			*variable = either(*variable, added)
			return
		}
	}
	if len(target.origins) == 0 {
		w.use(added)
	}
}

// graft is a value that a template has merged into a place of the scope.
type graft struct {
	at    Path
	added value
}

// followGrafts makes each read of such a place a read of that value too.
func (w *walker) followGrafts() {
	for _, g := range w.grafts {
		for _, read := range w.noted {
			if !read.Reaches(g.at) {
				continue
			}
			below := g.added.field(read.Path[min(len(g.at), len(read.Path)):]...)
			if read.Whole {
				w.use(below)
			} else {
				w.test(below)
			}
		}
	}
}

func (w *walker) function(name string, arguments []value) value {
	last := len(arguments) - 1
	if last < 0 {
		return value{}
	}
	switch name {
	case "include":
		w.use(arguments[0])
		w.call(arguments[0].pattern(), arguments[last])
		return value{}
	case "tpl":
		w.runsTexts = true
		w.use(arguments[0])
		w.useAllButScope(arguments[last])
		return value{}
	case "dict":
		dict := value{items: map[string]value{}}
		for i := 0; i < last; i += 2 {
			w.use(arguments[i])
			dict = either(dict, value{items: map[string]value{arguments[i].asKey(): arguments[i+1]}})
		}
		return dict
	case "pick":
		picked := value{items: map[string]value{}}
		for _, key := range arguments[1:] {
			picked.items[key.asKey()] = w.index(arguments[0], []value{key})
		}
		return picked
	case "list", "tuple":
		return value{items: map[string]value{Any: either(arguments...)}}
	case "first", "last":
		return arguments[0].field(Any)
	case "index", "get":
		return w.index(arguments[0], arguments[1:])
	case "dig":
		return either(w.index(arguments[last], arguments[:max(last-1, 0)]), arguments[max(last-1, 0)])
	case "hasKey":
		w.test(w.index(arguments[0], arguments[1:]))
		return value{}
	case "not", "empty", "kindIs", "kindOf", "typeIs", "typeOf":
		w.test(either(arguments...))
		return value{}
	case "and", "or", "default", "coalesce", "ternary", "required":
		w.test(either(arguments...))
		return either(arguments...)
	case "deepCopy", "mustDeepCopy", "omit", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite":
		return either(arguments...)
	case "print", "printf":
		w.useAll(arguments)
		return printed(name, arguments)
	}
	return w.useAll(arguments)
}

func (w *walker) index(v value, keys []value) value {
	w.useAll(keys)
	for _, key := range keys {
		if !key.isLiteral {
			others := slices.DeleteFunc(slices.Clone(v.origins), func(origin Path) bool { return slices.Equal(origin, Path{"Values"}) })
			w.computesKeys = w.computesKeys || len(others) < len(v.origins)
			v.origins = others
		}
		v = v.field(key.asKey())
	}
	return v
}

// useAll is for a function that may do anything with its arguments.
func (w *walker) useAll(arguments []value) value {
	for _, argument := range arguments {
		w.use(argument)
	}
	return value{}
}

// useAllButScope is for the dot of tpl. What a text reads of the scope is found in that text.
func (w *walker) useAllButScope(dot value) {
	for _, origin := range dot.origins {
		if len(origin) > 1 {
			w.note(origin, true)
		}
	}
	for _, item := range dot.items {
		w.useAllButScope(item)
	}
}

var verb = regexp.MustCompile(`%[^a-zA-Z]*[a-zA-Z]`)

// printed returns what is known of the text that print or printf gives.
func printed(function string, arguments []value) value {
	result := value{isLiteral: !slices.ContainsFunc(arguments, func(v value) bool { return !v.isLiteral })}
	if function == "print" {
		for _, argument := range arguments {
			result.text += argument.pattern()
		}
		return result
	}
	rest := append(slices.Clone(arguments[1:]), value{})
	result.text = verb.ReplaceAllStringFunc(arguments[0].pattern(), func(string) string {
		next := rest[0]
		rest = append(rest[1:], value{})
		return next.pattern()
	})
	return result
}
