package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// filler fills in templates from one scope, in a child process, and notes what they see of it. It is safe for concurrent use.
type filler struct {
	scope template.Scope
	// dryRun makes the filler only parse and check the templates.
	dryRun bool

	mu   sync.Mutex
	sees []string
}

// filling is a file, a text or a map, before or after it is filled in.
type filling struct {
	Scope  template.Scope
	DryRun bool
	Place  string
	File   []byte
	Text   string
	// IsCondition is set if Text is CEL.
	IsCondition bool
	Map         map[string]any
	Sees        []string
}

func fillInChild(_ *child.Parent, in filling) (out filling, err error) {
	f := &template.Filler{Scope: in.Scope, DryRun: in.DryRun}
	switch {
	case in.IsCondition:
		out.Text, err = f.Condition(in.Place, in.Text)
	case in.Text != "":
		out.Text, err = f.Text(in.Place, in.Text)
	case in.Map != nil:
		if in.Map, err = f.Map(in.Place, in.Map); err == nil {
			out.Map, err = asJSON(in.Map)
		}
	default:
		out.File, err = f.File(in.Place, in.File, true)
	}
	out.Sees = f.Seen()
	return out, onceFilledIn(err)
}

// onceFilledIn adds to a YAML error that it is in a template's output, whose line numbers may differ from the template's.
func onceFilledIn(err error) error {
	if e, ok := errors.AsType[*yamlfile.Error](err); ok && e.Line > 0 {
		e.Message = "once filled in, " + e.Message
	}
	return err
}

func (f *filler) fill(ctx context.Context, in filling) (filling, error) {
	in.Scope = f.scope
	in.DryRun = f.dryRun
	out, err := fillTask.Run(ctx, child.Call{Place: in.Place}, in)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sees = slices.Compact(slices.Sorted(slices.Values(append(f.sees, out.Sees...))))
	return out, err
}

// file fills in a file. It returns a file that is not a template as it is.
func (f *filler) file(ctx context.Context, name string, data []byte) ([]byte, error) {
	if !template.IsTemplate(name) {
		return data, nil
	}
	out, err := f.fill(ctx, filling{Place: name, File: data})
	return out.File, err
}

func (f *filler) text(ctx context.Context, in filling) (string, error) {
	if !strings.Contains(in.Text, "{{") {
		return in.Text, nil
	}
	out, err := f.fill(ctx, in)
	return out.Text, err
}

// fields returns a filled-in copy of a map. The copy holds JSON types only.
func (f *filler) fields(ctx context.Context, place string, fields map[string]any) (map[string]any, error) {
	if !strings.Contains(fmt.Sprint(fields), "{{") {
		return asJSON(fields)
	}
	out, err := f.fill(ctx, filling{Place: place, Map: fields})
	return out.Map, err
}
