package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Reader gives expressions the live cluster.
type Reader interface {
	// Get returns nil when the object is absent.
	Get(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, error)
	// List reads all namespaces when namespace is empty.
	List(ctx context.Context, apiVersion, kind, namespace string) ([]map[string]any, error)
}

// clusterVariable is a name that cannot be written in CEL. Programs are shared between evaluations, so macros pass this
// variable to get and list, which is how they reach the Reader of one evaluation.
const clusterVariable = "@cluster"

var clusterType = cel.OpaqueType("cluster")

// A query is an apiVersion, a kind, a namespace and, for get, a name.
type query [4]string

// A cluster serves get and list for one evaluation. It keeps each answer, so a repeated query gets the same answer.
type cluster struct {
	// Val is never called: it only lets a cluster pass through CEL as a value.
	ref.Val
	ctx     context.Context
	reader  Reader
	answers map[query]ref.Val
	queries *queries
	// operands has the namespaces and names that were asked for.
	operands []string
	// sawSecret is set once a Secret has been read.
	sawSecret bool
	// err is the first failure to read. CEL might report another error in its place.
	err error
}

func (*cluster) Type() ref.Type { return clusterType }

func clusterFunctions() []cel.EnvOption {
	return slices.Concat(
		[]cel.EnvOption{cel.Variable(clusterVariable, clusterType)},
		clusterFunction("get", 4, cel.DynType, (*cluster).get),
		clusterFunction("list", 3, cel.ListType(cel.DynType), (*cluster).list),
	)
}

func clusterFunction(name string, arity int, result *cel.Type, read func(*cluster, query) (any, error)) []cel.EnvOption {
	expand := func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		return f.NewMemberCall(name, f.NewIdent(clusterVariable), args...), nil
	}
	call := func(args ...ref.Val) ref.Val {
		var q query
		for i, arg := range args[1:] {
			q[i] = string(arg.(types.String))
		}
		if arity == len(q) && q[3] == "" {
			return types.NullValue
		}
		return args[0].(*cluster).answer(q, read)
	}
	parameters := append([]*cel.Type{clusterType}, slices.Repeat([]*cel.Type{cel.StringType}, arity)...)
	return []cel.EnvOption{
		cel.Macros(cel.GlobalMacro(name, arity, expand)),
		cel.Function(name, cel.MemberOverload("cluster_"+name, parameters, result, cel.FunctionBinding(call))),
	}
}

func (c *cluster) answer(q query, read func(*cluster, query) (any, error)) ref.Val {
	if known, ok := c.answers[q]; ok {
		return known
	}
	if c.reader == nil {
		c.err = errors.New("get and list need a cluster, and there is none here")
	}
	if c.err != nil {
		return types.WrapErr(c.err)
	}
	c.sawSecret = c.sawSecret || q[1] == object.Secret.Kind
	c.operands = append(c.operands, q[:]...)
	value, err := read(c, q)
	if err != nil {
		c.err = fmt.Errorf("reading %s %s: %w", q[0], q[1], err)
		return types.WrapErr(c.err)
	}
	if c.answers == nil {
		c.answers = map[query]ref.Val{}
	}
	c.answers[q] = types.DefaultTypeAdapter.NativeToValue(value)
	return c.answers[q]
}

func (c *cluster) get(q query) (any, error) {
	found, err := c.reader.Get(c.ctx, q[0], q[1], q[2], q[3])
	return nullable(found), err
}

func (c *cluster) list(q query) (any, error) {
	return c.reader.List(c.ctx, q[0], q[1], q[2])
}
