// Package rulemerge keeps a product's rules current. It merges what their makers have changed since the last time into
// the user's files, by comparing both with an untouched copy.
package rulemerge

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// ProductFile is the name of the product's own rules in Published.Files.
const ProductFile = "product.yaml"

// Published is a product's rules as their makers have them now.
type Published struct {
	Source Source
	// Files has product.yaml, the shared files and the rules of the releases that both have, by their paths in the product's folder.
	Files map[string][]byte
	// Offered has the releases that another catalog has. Makers may remove old ones, which the user still needs. So what
	// concerns only other versions is not removed.
	Offered []version.Version
	// Needed has the files and folders that the user's other releases name, by their paths in the repository.
	Needed []string
}

// Result is a merge that is not yet written.
type Result struct {
	// Edits has the files to write, by their paths in the repository. A nil content removes its file.
	Edits map[string][]byte `json:"-"`
	// Taken has a line for each change of the makers that the user's files now have.
	Taken []string `json:"taken,omitempty"`
	// Conflicts are where the user's own edit was kept instead.
	Conflicts []Conflict `json:"conflicts,omitempty"`
}

// Conflict is something that both the user and the makers have changed.
type Conflict struct {
	// Place is a file, perhaps with a field.
	Place string `json:"place"`
	// Theirs says what the makers have done. The user's value is never shown, as it may hold a password.
	Theirs string `json:"theirs"`
	// Risky is set if a stop, a check or a migration may be lost by keeping the user's edit.
	Risky bool `json:"risky"`
}

func (c Conflict) String() string { return c.Place + ": you have your own, and its makers " + c.Theirs }

// Remarks returns a line for each conflict, and for each of the first few changes.
func (r Result) Remarks() (lines []string) {
	const shown = 30
	for _, c := range r.Conflicts {
		lines = append(lines, "conflict, and yours is kept: "+c.String())
	}
	return append(lines, terminal.Few(r.Taken, shown)...)
}

// Refusal returns an error that names the risky conflicts, or nil if there is none. The remedy says how to keep the
// user's edits all the same.
func (r Result) Refusal(remedy string) error {
	var lines []string
	for _, c := range r.Conflicts {
		if c.Risky {
			lines = append(lines, c.String())
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("your edits conflict with the newer rules, so nothing is changed\n  %s\n  write theirs in those places; or %s",
		strings.Join(lines, "\n  "), remedy)
}

// Merge merges the published rules into a product's folder, which need not exist yet.
func Merge(repository fs.FS, product string, published Published) (Result, error) {
	folder := folder{repository, path.Join("releases", product)}
	base, err := folder.readCopy()
	if err != nil {
		return Result{}, err
	}
	result := Result{Edits: map[string][]byte{}}
	names := slices.AppendSeq(slices.Collect(maps.Keys(base)), maps.Keys(published.Files))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		theirs := published.Files[name]
		if sameText(base[name], theirs) || (theirs == nil && folder.isStillNeeded(name, published)) {
			continue
		}
		result.Edits[folder.copyOf(name)] = theirs
		file := folder.ownFile(name)
		mine, err := readIfThere(repository, file)
		if err == nil {
			m := &merger{Result: &result, Published: published, folder: folder, file: file}
			err = m.mergeFile(texts{base[name], mine, theirs})
		}
		if err != nil {
			return Result{}, err
		}
	}
	return result, folder.noteSource(published.Source, result.Edits)
}

// Replace is Merge, but takes each published file in place of the user's.
func Replace(repository fs.FS, product string, published Published) (Result, error) {
	folder := folder{repository, path.Join("releases", product)}
	result := Result{Edits: Remember(product, published.Files)}
	for name, content := range published.Files {
		result.Edits[folder.ownFile(name)] = content
	}
	return result, folder.noteSource(published.Source, result.Edits)
}

// texts has the three states of one file. Each is nil where there is no such file.
type texts struct{ base, mine, theirs []byte }

var rulesFile = regexp.MustCompile(`(?i)^releases/[^/]+/(product|v?\d[^/]*/release)\.ya?ml$`)

func (m *merger) mergeFile(t texts) (err error) {
	var merged []byte
	switch {
	case rulesFile.MatchString(m.file):
		merged, err = m.mergeRules(t)
	case sameText(t.mine, t.theirs):
		return nil
	case t.theirs == nil && t.mine != nil && !sameText(t.base, t.mine):
		return fmt.Errorf("%s: you have edited it, and its makers have removed or renamed it, so nothing is changed\n"+
			"  kept, it could be applied as a manifest: "+
			"move it out of the repository, run this again, and then bring your edit back", m.file)
	default:
		merged = m.mergeText(m.file, t)
	}
	if err == nil && !sameText(merged, t.mine) {
		m.Edits[m.file] = withEndingsOf(t.mine, merged)
	}
	return err
}

// mergeText merges a file that Hopwise does not read as rules, such as a Job or a template.
func (r *Result) mergeText(file string, t texts) []byte {
	what := "changed it"
	if t.base == nil {
		what = "added it"
	} else if t.theirs == nil {
		what = "removed it"
	}
	merged := t.theirs
	clean := sameText(t.base, t.mine)
	if !clean && t.base != nil && t.mine != nil && t.theirs != nil {
		merged, clean = mergeLines(t)
	}
	if !clean {
		r.Conflicts = append(r.Conflicts, Conflict{Place: terminal.Line(file), Theirs: "have " + what, Risky: true})
		return t.mine
	}
	r.Taken = append(r.Taken, terminal.Line(file)+": its makers have "+what)
	return merged
}

func readIfThere(repository fs.FS, file string) ([]byte, error) {
	content, err := fs.ReadFile(repository, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, content...), err
}

// sameText passes over line endings, which git may change on checkout.
func sameText(a, b []byte) bool {
	return (a == nil) == (b == nil) && bytes.Equal(withNewlines(a), withNewlines(b))
}

func withNewlines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

func withEndingsOf(model, text []byte) []byte {
	if len(text) == 0 || !bytes.Contains(model, []byte("\r\n")) {
		return text
	}
	return bytes.ReplaceAll(withNewlines(text), []byte("\n"), []byte("\r\n"))
}
