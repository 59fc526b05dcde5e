package yamlfile

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func scalar(n *yaml.Node) (any, error) {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return tagged(n)
	case n.Style != 0:
		return n.Value, nil
	}
	return plain(n.Value), nil
}

func tagged(n *yaml.Node) (any, error) {
	v := plain(n.Value)
	var fits bool
	switch n.Tag {
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		// Going by runes replaces each byte that is not UTF-8, as JSON does.
		v = string([]rune(string(data)))
		fits = err == nil
	case "!!null":
		fits = v == nil
	case "!!bool":
		_, fits = v.(bool)
	case "!!int", "!!float":
		if i, ok := v.(int64); ok && n.Tag == "!!float" {
			v = float64(i)
		}
		_, isText := v.(string)
		fits = !isText && v != nil && v != true && v != false
	default:
		return n.Value, nil
	}
	if !fits {
		return nil, errorAt(n.Line, "the value is not a %s; correct it, or remove the tag", n.Tag)
	}
	return v, nil
}

// IsText says whether s, written without quotes, is read as text, and not as a number, boolean or null.
func IsText(s string) bool {
	_, ok := plain(s).(string)
	return ok
}

// plain returns the typed value of an unquoted scalar, by the rules of YAML 1.1, which Kubernetes follows.
func plain(s string) any {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	}
	switch c := s[0]; {
	case c == '.':
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return f
		}
	case c == '+' || c == '-' || ('0' <= c && c <= '9'):
		if n := number(strings.ReplaceAll(s, "_", "")); n != nil {
			return n
		}
	}
	return s
}

func number(s string) any {
	if i, err := strconv.ParseInt(s, 0, 64); err == nil {
		return i
	}
	if u, err := strconv.ParseUint(s, 0, 64); err == nil {
		return float64(u)
	}
	if f, err := strconv.ParseFloat(s, 64); err == nil && decimal.MatchString(s) {
		return f
	}
	// kubectl's parser takes a sign after 0b.
	if digits, ok := strings.CutPrefix(s, "0b"); ok {
		if i, err := strconv.ParseInt(digits, 2, 64); err == nil {
			return i
		}
	}
	return nil
}

// jsonNumber makes a whole number an int64, as a trip through JSON does.
func jsonNumber(f float64, line int) (any, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errorAt(line, "JSON has no infinite or undefined numbers; quote the value")
	}
	if i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
		return i, nil
	}
	return f, nil
}
