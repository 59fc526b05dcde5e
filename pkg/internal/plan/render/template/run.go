package template

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	gotemplate "text/template"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// run is one execution of a template.
type run struct {
	// shield is nil unless the output is YAML.
	shield *shield
	// isCondition is set if the output is CEL.
	isCondition bool
	// last is the last value that was printed.
	last any
	out  bytes.Buffer
}

// funcs returns only the functions that text could name, since adding all of them would cost more than running most
// templates.
func (r *run) funcs(text string) gotemplate.FuncMap {
	named := gotemplate.FuncMap{}
	for name, f := range repeatable() {
		if strings.Contains(text, name) {
			named[name] = f
		}
	}
	named[needFunc] = need
	named[printFunc] = r.print
	return named
}

func need(written string, value any) (any, error) {
	if value == nil {
		return nil, fmt.Errorf("%s has no value; set it, or give it a default", written)
	}
	return value, nil
}

func (r *run) print(value any) (any, error) {
	if value == nil {
		return nil, errors.New("the expression has no value; set what it reads, or give it a default")
	}
	r.last = value
	if text, ok := value.(string); ok && r.shield != nil {
		return r.shield.cover(text), nil
	}
	if text, ok := value.(string); ok && r.isCondition {
		return expr.Escape(r.out.String(), text), nil
	}
	return value, nil
}

func (r *run) Write(p []byte) (int, error) {
	if r.out.Len()+len(p) > yamlfile.MaxSize {
		return 0, fmt.Errorf("the template's output exceeds the limit of %d MiB; make it print less", yamlfile.MaxSize>>20)
	}
	return r.out.Write(p)
}

func (t *Template) execute(scope Scope, r *run) error {
	if err := t.Check(scope); err != nil {
		return err
	}
	// Functions such as set and merge change their arguments.
	own := map[string]any{}
	for _, name := range t.Sees(scope) {
		own[name] = Copy(scope[name], asInt)
	}
	bound, err := t.parsed.Clone()
	if err == nil {
		err = bound.Funcs(r.funcs(t.uses.text)).Execute(r, own)
	}
	if err != nil {
		return t.explain(err)
	}
	return nil
}

// Text returns the template's output.
func (t *Template) Text(scope Scope) (string, error) {
	r := &run{}
	err := t.execute(scope, r)
	return r.out.String(), err
}

// Condition is Text for output that is CEL: a value that is printed within a string stays within it.
func (t *Template) Condition(scope Scope) (string, error) {
	r := &run{isCondition: true}
	err := t.execute(scope, r)
	return r.out.String(), err
}

// Value is Text, except that a template that is one {{ }} alone gives its value with its type.
func (t *Template) Value(scope Scope) (any, error) {
	r := &run{}
	if err := t.execute(scope, r); err != nil {
		return nil, err
	}
	if isOneAction(t.parsed.Tree) {
		return r.last, nil
	}
	return r.out.String(), nil
}

// YAML is Text for output that is YAML: a value that is printed as it is stays within its scalar.
func (t *Template) YAML(scope Scope) ([]byte, error) {
	r := &run{shield: newShield(scope)}
	if err := t.execute(scope, r); err != nil {
		return nil, err
	}
	return r.shield.uncover(t.place, r.out.Bytes())
}
