package yamlfile

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// maxItems bounds the parser's memory, which grows with a file's items and not with its bytes.
const maxItems = 2_000_000

// Parse returns the root of each document that is not empty. Its errors are *Error.
func Parse(file string, data []byte) ([]*yaml.Node, error) {
	roots, err := parse(data, &checker{uniqueKeys: true, byPerson: true})
	return roots, InFile(file, err)
}

// ParseLastWins is like Parse, but for what a Helm chart prints. As in Helm, a key may be repeated, and
// Value takes its last value.
func ParseLastWins(file string, data []byte) ([]*yaml.Node, error) {
	roots, err := parse(data, &checker{})
	return roots, InFile(file, err)
}

// ParseValues is like ParseLastWins, but for a file that a person has written.
func ParseValues(file string, data []byte) ([]*yaml.Node, error) {
	roots, err := parse(data, &checker{byPerson: true})
	return roots, InFile(file, err)
}

func parse(data []byte, c *checker) ([]*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, tooLarge()
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if countItems(text) > maxItems {
		return nil, errorAt(0, "the file has more than the limit of %d lines and list items; split it into several", maxItems)
	}
	roots, isJSON := jsonDocuments(text)
	if !isJSON {
		if roots, err = yamlDocuments(text); err != nil {
			return nil, syntaxError(text, err)
		}
	}
	var lines [][]byte
	if c.byPerson && !isJSON && bytes.Contains(text, []byte("\u00a0")) { // What a chart prints is taken as Helm takes it.
		lines = bytes.Split(text, []byte("\n"))
	}
	for _, root := range roots {
		if lines != nil {
			if err := checkSpaces(root, lines); err != nil {
				return nil, err
			}
		}
		if _, err := c.check(root, 1); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

func countItems(text []byte) (n int) {
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- -", "? "} {
		n += bytes.Count(text, []byte(mark))
	}
	return n
}

func yamlDocuments(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}
