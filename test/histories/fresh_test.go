package histories

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// awaitFreshInstall waits, because drift may still be under repair when the status says Ready.
func (p *player) awaitFreshInstall() {
	want := p.freshInstall()
	p.until(func() error {
		got := p.picture(p.World)
		if slices.Equal(got, want) {
			return nil
		}
		return fmt.Errorf("it is Ready, but differs from a fresh install of %s:\n%s%s", p.entry.version,
			onlyIn(got, want, "  only here: "), onlyIn(want, got, "  only in the fresh install: "))
	})
}

func onlyIn(lines, others []string, prefix string) (text string) {
	for _, line := range lines {
		if !slices.Contains(others, line) {
			text += prefix + line + "\n"
		}
	}
	return text
}

func (p *player) freshInstall() []string {
	e := entry{version: p.entry.version, size: p.entry.size}
	if p.freshInstalls[e] == nil {
		w := h.New(p.T)
		prepare(w)
		e.write(w, p.catalog)
		w.Apply(0)
		p.freshInstalls[e] = p.picture(w)
	}
	return p.freshInstalls[e]
}

// picture has a sorted line for each field of the product's objects, without what the server adds.
func (p *player) picture(w *h.World) []string {
	objects := []unstructured.Unstructured{*w.Get(h.CRDs, h.WidgetCRD)}
	for _, resource := range []string{h.ConfigMaps, h.Secrets, h.Deployments, h.Claims} {
		objects = append(objects, w.List(resource)...)
	}
	var lines []string
	for _, u := range objects {
		if p.strangers[u.GetUID()] || u.GetName() == "kube-root-ca.crt" {
			continue
		}
		name := u.GetKind() + " " + u.GetName() + " "
		unstructured.RemoveNestedField(u.Object, "metadata", "annotations", "deployment.kubernetes.io/revision")
		metadata, _ := u.Object["metadata"].(map[string]any)
		u.Object["metadata"] = map[string]any{"labels": metadata["labels"], "annotations": metadata["annotations"]}
		delete(u.Object, "status")
		lines = append(lines, fields(name, u.Object)...)
	}
	text := regexp.MustCompile(`\b`+w.NS+`\b`).ReplaceAllString(strings.Join(lines, "\n"), "NS")
	return slices.Sorted(strings.SplitSeq(text, "\n"))
}

func fields(path string, node any) (lines []string) {
	switch node := node.(type) {
	case nil:
	case map[string]any:
		for key, value := range node {
			lines = append(lines, fields(path+"."+key, value)...)
		}
	case []any:
		for i, value := range node {
			lines = append(lines, fields(fmt.Sprintf("%s[%d]", path, i), value)...)
		}
	default:
		lines = append(lines, fmt.Sprintf("%s: %v", path, node))
	}
	return lines
}
