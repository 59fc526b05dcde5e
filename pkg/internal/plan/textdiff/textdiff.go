// Package textdiff shows people how an object changes, as a unified diff of
// its YAML that holds no secret. It is pure.
package textdiff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// Hiding returns a unified diff, headed by the object's name, or "" if the two objects are equal. Either object may be
// nil. A Secret's values never show, but the diff shows that a value has changed. Every other value is passed through
// hide, such as secret.Set.Hide, so that what a Secret holds does not show in other objects.
func Hiding(before, after *unstructured.Unstructured, hide func(string) string) string {
	hunks := Hunks(before, after, hide)
	if hunks == "" {
		return ""
	}
	return "--- " + label(before) + "\n+++ " + label(after) + "\n" + hunks
}

// Hunks is Hiding without the two lines that name the object.
func Hunks(before, after *unstructured.Unstructured, hide func(string) string) string {
	if before == nil && after == nil {
		return ""
	}
	was := contentOf(before)
	is := contentOf(after)
	folded := false
	switch object.IDOf(cmp.Or(after, before)).GroupKind() {
	case object.Secret:
		maskSecret(was, is)
	case object.CRD:
		folded = foldDescriptions(was, is)
	}
	maskApplied(was, is)
	byText(hide).maps(was, is)
	text := unified(newDocument(was), newDocument(is))
	if folded && before != nil && after != nil {
		text += "@@ descriptions change, and are not shown @@\n"
	}
	return text
}

func label(u *unstructured.Unstructured) string {
	if u == nil {
		return "/dev/null"
	}
	quoted := fmt.Sprintf("%q", object.IDOf(u))
	return quoted[1 : len(quoted)-1]
}

func contentOf(u *unstructured.Unstructured) map[string]any {
	if u == nil {
		return nil
	}
	return u.DeepCopy().Object
}

func newDocument(content map[string]any) *document {
	if content == nil {
		return parse("")
	}
	return parse(string(manifest.AppendYAML(nil, content)))
}

// unified heads each hunk with the fields that lead to its first change, which say more than line numbers.
func unified(before, after *document) string {
	diff, err := udiff.ToUnifiedDiff("", "", before.text, edits(before, after), udiff.DefaultContextLines)
	if err != nil {
		panic(fmt.Sprintf("the edits of a diff overlap: %v", err))
	}
	var out strings.Builder
	grown := 0
	for _, hunk := range diff.Hunks {
		var body strings.Builder
		from := hunk.FromLine - 1
		to := from + grown
		i := from
		j := to
		place := ""
		placed := false
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Equal:
				body.WriteString(" " + line.Content)
				i = i + 1
				j = j + 1
			case udiff.Delete:
				body.WriteString("-" + line.Content)
				if !placed {
					place = before.place(i)
					placed = true
				}
				i++
			case udiff.Insert:
				body.WriteString("+" + line.Content)
				if !placed {
					place = after.place(j)
					placed = true
				}
				j++
			}
		}
		grown = j - i
		out.WriteString(strings.TrimSpace(fmt.Sprintf("@@ -%s +%s @@ %s", span(from, i), span(to, j), place)) + "\n" + body.String())
	}
	return out.String()
}

func span(start, end int) string {
	return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
}
