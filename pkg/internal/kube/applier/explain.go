package applier

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

var (
	// schemaMismatch matches the server's message for an applied object that does not fit its kind. It captures the
	// field.
	schemaMismatch = regexp.MustCompile(`(?m)(\.[^\s:]*(?:\[[^]]*\][^\s:]*)*): (field not declared in schema|expected .*|duplicate entries .*)$`)
)

// Explain adds the field at fault, and a remedy, to the server's refusal of an object.
func Explain(o *object.Object, err error) error {
	message := err.Error()
	switch match := schemaMismatch.FindStringSubmatch(message); {
	case cluster.Transient(err):
		return err
	case match != nil && match[2] == "field not declared in schema":
		return UnknownField(o, match[1])
	case match != nil && strings.HasPrefix(match[2], "expected"):
		kind, _, _ := strings.Cut(match[2], ", got")
		return fmt.Errorf("%s has the wrong type: %s\n%s", match[1][1:], kind, fixField)
	case match != nil:
		return fmt.Errorf("%s has %s\nremove one of them, or give it another key", match[1][1:], match[2])
	case cluster.Malformed(err):
		return cmp.Or(CheckValues(o), fmt.Errorf("%w\n%s", err, fixField))
	case strings.Contains(message, escalationMessage):
		return fmt.Errorf("%w\nan account can grant only the rights that it has: give them, or the verbs escalate and bind on roles, "+
			"to the entry's serviceAccount or, if it has none, to the user that Hopwise runs as", err)
	case apierrors.IsInvalid(err) && !strings.Contains(message, "\n") && !strings.Contains(message, "denied"):
		return fmt.Errorf("%w\n%s", err, fixField)
	}
	return err
}

// escalationMessage is in the refusal of a role that has more rights than the account that writes it.
const escalationMessage = "attempting to grant RBAC permissions"

const fixField = "correct it in that file, or in the values that it is made from"

// UnknownField returns the error for a field, such as .rules[0].name, that an object's kind does not have.
func UnknownField(o *object.Object, field string) error {
	patch := fmt.Sprintf(`[{"op": "remove", "path": %q}]`, pointerTo(o.Content().Object, field))
	return fmt.Errorf("%s is not a field of %s\n"+
		"correct it or, if the file is an upstream's, add this to the entry: patches: [{target: {kind: %[2]s, name: %s}, patch: '%s'}]",
		field[1:], o.ID.Kind, o.ID.Name, strings.ReplaceAll(patch, "'", "''"))
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// pointerTo turns the server's path into a JSON pointer.
func pointerTo(node any, field string) (pointer string) {
	for field != "" {
		if content, ok := node.(map[string]any); ok {
			name := longestKey(content, field[1:]) // A key may have dots of its own.
			if name == "" {
				break
			}
			node = content[name]
			field = field[1+len(name):]
			pointer = pointer + "/" + escapePointer.Replace(name)
			continue
		}
		items, _ := node.([]any)
		key, rest, _ := strings.Cut(field[1:], "]")
		at := itemWith(items, key)
		if at < 0 {
			break
		}
		node = items[at]
		field = rest
		pointer = pointer + "/" + strconv.Itoa(at)
	}
	return pointer
}

func longestKey(content map[string]any, field string) (longest string) {
	for key := range content {
		rest, isPrefix := strings.CutPrefix(field, key)
		endsAtSeparator := rest == "" || rest[0] == '.' || rest[0] == '['
		if isPrefix && endsAtSeparator && len(key) > len(longest) {
			longest = key
		}
	}
	return longest
}

// itemWith returns the index of a list's item, or -1. The key is a number, or has a form such as
// containerPort=80,protocol="TCP".
func itemWith(items []any, key string) int {
	if at, err := strconv.Atoi(key); err == nil && at < len(items) {
		return at
	}
	return slices.IndexFunc(items, func(item any) bool {
		content, _ := item.(map[string]any)
		return !slices.ContainsFunc(strings.Split(key, ","), func(pair string) bool {
			name, value, _ := strings.Cut(pair, "=")
			return content[name] != nil && fmt.Sprint(content[name]) != strings.Trim(value, `"`)
		})
	})
}

// CheckValues finds a value that the field of a built-in kind cannot hold, such as memory: 512MB. The server names no
// field when it refuses such a value.
func CheckValues(o *object.Object) error {
	decodes := func(content any) error {
		typed, err := scheme.Scheme.New(o.GVK())
		if err != nil {
			return nil //nolint:nilerr // Only the server knows this kind.
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(content.(map[string]any), typed)
	}
	content := o.Content().Object
	cause := decodes(content)
	if cause == nil {
		return nil
	}
	field := failingPath(content, func(part any) bool {
		err := decodes(part)
		return err != nil && err.Error() == cause.Error()
	})
	return fmt.Errorf("%s cannot be read: %w\n%s", strings.TrimPrefix(field, "."), cause, fixField)
}

// failingPath returns the path to the smallest part of node that fails by itself.
func failingPath(node any, fails func(any) bool) string {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			alone := func(part any) bool { return fails(map[string]any{key: part}) }
			if !fails(map[string]any{}) && alone(node[key]) {
				return "." + key + failingPath(node[key], alone)
			}
		}
	case []any:
		for i, item := range node {
			alone := func(part any) bool { return fails([]any{part}) }
			if !fails([]any{}) && alone(item) {
				return fmt.Sprintf("[%d]%s", i, failingPath(item, alone))
			}
		}
	}
	return ""
}
