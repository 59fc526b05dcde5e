package template

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// needFunc fails on a missing value. Go's own missingkey=error would fail default and if too.
const needFunc = "_need"

// printFunc is given each value that is printed, and returns it.
const printFunc = "_print"

// tolerant are the functions whose job is to deal with a missing value.
var tolerant = []string{
	"default", "required", "coalesce", "empty", "not", "and", "or", "all", "any",
	"ternary", "kindIs", "typeIs", "eq", "ne",
}

// uses is what a template reads of its scope.
type uses struct {
	text string
	// lines holds, for each top-level name, a line on which the template uses it.
	lines map[string]int
	// whole is set when the scope itself is passed on.
	whole bool
}

// strictness rewrites a tree so that each value that must be there goes through needFunc.
type strictness struct {
	tree *parse.Tree
	uses *uses
	// dot and dollar say whether . and $ are the scope.
	dot, dollar bool
}

func makeStrict(tree *parse.Tree, isMain bool, u *uses) {
	strictness{tree: tree, uses: u, dot: isMain, dollar: isMain}.list(tree.Root)
}

func (s strictness) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	inner := s
	inner.dot = false
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			s.pipe(n.Pipe, len(n.Pipe.Decl) > 0, false)
			if len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, s.call(n.Pos, printFunc))
			}
		case *parse.TemplateNode:
			s.pipe(n.Pipe, true, false)
		case *parse.IfNode:
			s.branch(&n.BranchNode, s, true)
		case *parse.WithNode:
			s.branch(&n.BranchNode, inner, true)
		case *parse.RangeNode:
			s.branch(&n.BranchNode, inner, false)
		}
	}
}

func (s strictness) branch(n *parse.BranchNode, body strictness, isTest bool) {
	s.pipe(n.Pipe, isTest, isTest)
	body.list(n.List)
	s.list(n.ElseList)
}

// pipe rewrites a pipeline. Its result may be missing when mayLack is set. In the test of an if or a with, any value
// may be missing.
func (s strictness) pipe(pipe *parse.PipeNode, mayLack, inTest bool) {
	if pipe == nil {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range pipe.Cmds {
		resultMayLack := mayLack
		if i+1 < len(pipe.Cmds) {
			resultMayLack = slices.Contains(tolerant, function(pipe.Cmds[i+1]))
		}
		name := function(command)
		written := command.String()
		for k, arg := range command.Args {
			isOperand := k > 0 || (i == 0 && len(command.Args) == 1)
			argMayLack := slices.Contains(tolerant, name) || (resultMayLack && (k == 0 || name == "index"))
			command.Args[k] = s.arg(arg, inTest || argMayLack || !isOperand, inTest)
		}
		commands = append(commands, command)
		if name == "index" && !resultMayLack && !inTest {
			commands = append(commands, s.need(command.Pos, written))
		}
	}
	pipe.Cmds = commands
}

func (s strictness) arg(node parse.Node, mayLack, inTest bool) parse.Node {
	switch n := node.(type) {
	case *parse.PipeNode:
		s.pipe(n, mayLack, inTest)
		return n
	case *parse.ChainNode:
		written := n.String()
		s.arg(n.Node, true, inTest)
		return s.needUnless(mayLack, n, written)
	case *parse.DotNode:
		s.use(s.dot, nil, n.Pos)
	case *parse.FieldNode:
		s.use(s.dot, n.Ident, n.Pos)
	case *parse.VariableNode:
		s.use(s.dollar && n.Ident[0] == "$", n.Ident[1:], n.Pos)
	default:
		return node
	}
	return s.needUnless(mayLack, node, node.String())
}

func (s strictness) use(ofScope bool, fields []string, at parse.Pos) {
	switch {
	case !ofScope:
	case len(fields) == 0:
		s.uses.whole = true
	case s.uses.lines[fields[0]] == 0:
		s.uses.lines[fields[0]] = 1 + strings.Count(s.uses.text[:at], "\n")
	}
}

func (s strictness) needUnless(mayLack bool, node parse.Node, written string) parse.Node {
	if mayLack {
		return node
	}
	command := s.need(node.Position(), written)
	command.Args = append(command.Args, node)
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: node.Position(), Cmds: []*parse.CommandNode{command}}
}

func (s strictness) need(at parse.Pos, written string) *parse.CommandNode {
	return s.call(at, needFunc, &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(written), Text: written})
}

func (s strictness) call(at parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetTree(s.tree).SetPos(at)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{name}, args...)}
}

func function(command *parse.CommandNode) string {
	if f, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return f.Ident
	}
	return ""
}

// isOneAction says whether a tree prints one value and nothing else.
func isOneAction(tree *parse.Tree) bool {
	if tree == nil || len(tree.Root.Nodes) != 1 {
		return false
	}
	action, ok := tree.Root.Nodes[0].(*parse.ActionNode)
	return ok && function(action.Pipe.Cmds[len(action.Pipe.Cmds)-1]) == printFunc
}
