// Package yamlfile reads YAML and JSON files as people save them, within stated
// limits, and gives their values the types that kubectl gives them.
//
// It works out the types of values itself. With sigs.k8s.io/yaml each file would be parsed twice, because line numbers
// and limits need the file's nodes. That takes over twice as long: see BenchmarkYAML in the package manifest.
package yamlfile

import (
	"errors"
	"fmt"
)

// Error is a fault in a file. It never quotes a value, which may be a secret.
type Error struct {
	// File is empty when the fault was found in bare text or a bare node.
	File string
	// Line is 0 when the fault concerns the whole file.
	Line int
	// Message has the cause and the remedy.
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.File == "" && e.Line == 0:
		return e.Message
	case e.File == "":
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// InFile names the file in an error from Text or Value.
func InFile(file string, err error) error {
	if e := (*Error)(nil); errors.As(err, &e) {
		return &Error{File: file, Line: e.Line, Message: e.Message}
	}
	return err
}

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}
