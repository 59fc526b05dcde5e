package template

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// shield keeps a value's newlines, quotes and the like from being read as YAML.
// A token stands in for the value until the output is parsed.
type shield struct {
	risky   map[string]bool
	covered []string
}

var (
	// A token is a number between two characters for private use.
	token = regexp.MustCompile(`\x{E000}\d+\x{E001}`)
	// syntax matches text that means something to YAML in a plain, quoted or flow scalar.
	syntax = regexp.MustCompile(`[\pC\x{2028}\x{2029}"'\\{}\[\],]|: | #|[: ]$|^([ #&*!|>%@` + "`" + `]|[-?]( |$)|---|\.\.\.)`)
)

func newShield(scope Scope) *shield {
	s := &shield{risky: map[string]bool{}}
	s.find(map[string]any(scope))
	return s
}

func (s *shield) find(value any) {
	switch value := value.(type) {
	case string:
		s.risky[value] = true
	case []any:
		for _, item := range value {
			s.find(item)
		}
	case map[string]any:
		for key, item := range value {
			s.risky[key] = true
			s.find(item)
		}
	}
}

func (s *shield) cover(text string) string {
	if !s.risky[text] || !syntax.MatchString(text) {
		return text
	}
	s.covered = append(s.covered, text)
	return "\uE000" + strconv.Itoa(len(s.covered)-1) + "\uE001"
}

func (s *shield) uncover(file string, output []byte) ([]byte, error) {
	if len(s.covered) == 0 {
		return output, nil
	}
	roots, err := yamlfile.Parse(file, output)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		s.restore(root)
	}
	return yamlfile.Encode(roots)
}

func (s *shield) restore(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && strings.Contains(n.Value, "\uE000") {
		n.Value = token.ReplaceAllStringFunc(n.Value, s.textOf)
		n.Tag = "!!str"
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		s.restore(child)
	}
}

func (s *shield) textOf(token string) string {
	if i, err := strconv.Atoi(strings.Trim(token, "\uE000\uE001")); err == nil && i < len(s.covered) {
		return s.covered[i]
	}
	return token
}
