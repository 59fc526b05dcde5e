package render

import (
	"errors"
	"regexp"
	"strconv"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// fault matches how the packages below write an error: "FILE:LINE: cause; remedy".
var fault = regexp.MustCompile(`(?s)^(?:([^:\s]+/[^:]*?)(?::(\d+))?: )?(.*?)(?:(?:; |\n  )([^;\n]*))?$`)

// report converts errors to the form of the catalog's errors. It lists each error once, with no secret in it.
func (r *Release) report(err error) error {
	hider := r.hider()
	var list catalog.Errors
	seen := map[catalog.Error]bool{}
	for _, e := range flatten(err) {
		e.Message = terminal.Clip(hider.Replace(e.Message), maxMessage)
		e.Remedy = hider.Replace(e.Remedy)
		if e.Place.File == "" && e.Remedy == "" {
			parts := fault.FindStringSubmatch(e.Message)
			line, _ := strconv.Atoi(parts[2])
			e = catalog.Error{Place: catalog.Place{File: parts[1], Line: line}, Message: parts[3], Remedy: parts[4]}
		}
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
