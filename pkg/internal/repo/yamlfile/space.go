package yamlfile

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const noBreakSpace = "this line has a no-break space, as text from a web page can; type a plain one"

// misplacedSpace matches a line with a no-break space where YAML needs a plain space: as indentation, or
// after a dash or a key.
var misplacedSpace = regexp.MustCompile(`^ *(- +)*(-|[\w./-]+:)?\x{00A0}`)

// checkSpaces refuses a no-break space that has made the start of a line into text. The parser sees no fault in that.
func checkSpaces(n *yaml.Node, lines [][]byte) error {
	isPlainScalar := n.Kind == yaml.ScalarNode && n.Style == 0
	if isPlainScalar && strings.Contains(n.Value, "\u00a0") && n.Line <= len(lines) {
		line := lines[n.Line-1]
		if start := len(line) - len(bytes.TrimLeft(line, " -")); n.Column-1 <= start && misplacedSpace.Match(line) {
			return errorAt(n.Line, noBreakSpace)
		}
	}
	for _, child := range n.Content {
		if err := checkSpaces(child, lines); err != nil {
			return err
		}
	}
	return nil
}
