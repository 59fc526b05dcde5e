package upstream

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	attributesFile = ".gitattributes"
	// vendored makes GitHub and GitLab fold a file's diff.
	vendored = " linguist-generated linguist-vendored gitlab-generated"
)

// unsafeInPattern matches what a pattern of .gitattributes would need quoted.
var unsafeInPattern = regexp.MustCompile(`[^\w.+*-]`)

// markVendored returns .gitattributes with the drafts' files added, or nil if it already has them. Each line names a
// file or folder that a source gave, for every version. So the user's own files are never folded, and .gitattributes
// changes only when an upstream's layout does.
func markVendored(repository fs.FS, drafts []*Draft) []byte {
	content, _ := fs.ReadFile(repository, attributesFile) // Most repositories start with none.
	before := strings.Split(strings.TrimRight(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n"), "\n")
	ending := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		ending = "\r\n"
	}
	lines := slices.Clone(before)
	for _, d := range drafts {
		for _, entry := range d.Origin.Entries {
			if isReleaseFile(entry) { // Its actions will run, so it must be read.
				continue
			}
			anyVersion := strings.ReplaceAll(entry, path.Base(d.Dir), "*")
			pattern := path.Dir(d.Dir) + "/[0-9]*/" + unsafeInPattern.ReplaceAllString(anyVersion, "?")
			if _, isFile := d.files[entry]; !isFile {
				pattern += "/**"
			}
			lines = withLine(lines, pattern+vendored)
		}
	}
	if len(lines) == len(before) {
		return nil
	}
	return []byte(strings.TrimLeft(strings.Join(lines, ending), ending) + ending)
}

// withLine adds a line. It keeps our lines sorted, so that the pull requests of two products seldom touch the same
// place.
func withLine(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	if at := slices.IndexFunc(lines, func(other string) bool { return strings.HasSuffix(other, vendored) && other > line }); at >= 0 {
		return slices.Insert(lines, at, line)
	}
	return append(lines, line)
}
