package render

import (
	"errors"
	"path"
	"regexp"
	"strconv"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// fault matches how the packages below write an error: "FILE:LINE: cause; remedy".
var fault = regexp.MustCompile(`(?s)^(?:([^:\s]+/[^:]*?)(?::(\d+))?: )?(.*?)(?:(?:; |\n  )([^;\n]*))?$`)

// report converts errors to the form of the catalog's errors. It lists each error once, with no secret in it. If a fault
// may quote a secret in any encoding, harmless returns the text that it may quote, and is otherwise nil.
func (r *Release) report(err error, harmless func(catalog.Place) string) error {
	if err == nil {
		return nil
	}
	hider := r.Hider()
	var list catalog.Errors
	seen := map[catalog.Error]bool{}
	for _, e := range flatten(err) {
		e.Message = hider.Hide(e.Message)
		e.Remedy = hider.Hide(e.Remedy)
		isReported := e.Place.File != "" || e.Remedy != ""
		if !isReported {
			parts := fault.FindStringSubmatch(e.Message)
			line, _ := strconv.Atoi(parts[2])
			e = catalog.Error{Place: catalog.Place{File: parts[1], Line: line}, Message: parts[3], Remedy: parts[4]}
		}
		if harmless != nil && !isReported && path.Base(e.Place.File) != schema.File { // A schema's faults quote no value.
			e = hideUnless(e, harmless(e.Place))
		}
		e.Message = terminal.Clip(e.Message, maxMessage)
		if !seen[e] {
			list = append(list, e)
			seen[e] = true
		}
	}
	if errors.Is(err, ErrLimit) {
		return limitErrors{list}
	}
	if guess := guessBehind(err); guess != "" {
		return GuessError{list, guess}
	}
	return list
}

func hideUnless(e catalog.Error, harmless string) catalog.Error {
	e.Message = secret.HideUnless(e.Message, harmless)
	if secret.HideUnless(e.Remedy, harmless) != e.Remedy {
		e.Remedy = "the fault depends on a secret value, so correct that value"
	}
	return e
}

// limitErrors are the errors of a rendering that has exceeded a limit.
type limitErrors struct{ catalog.Errors }

func (e limitErrors) Unwrap() []error { return []error{e.Errors} }

func (limitErrors) Is(target error) bool { return target == ErrLimit }

const maxMessage = 2000

func flatten(err error) catalog.Errors {
	switch err := err.(type) { //nolint:errorlint // It walks the tree itself, to keep every branch.
	case catalog.Errors:
		return err
	case interface{ Unwrap() []error }:
		var all catalog.Errors
		for _, e := range err.Unwrap() {
			all = append(all, flatten(e)...)
		}
		return all
	}
	return catalog.Errors{{Message: err.Error()}}
}
