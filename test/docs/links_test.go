package docs

import (
	"net/url"
	"os"
	"path"
	"slices"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	all := pages(t)
	anchors := map[string][]string{}
	linked := map[string]bool{"README.md": true}
	for _, p := range all {
		anchors[p.path] = p.anchors
	}
	for _, p := range all {
		for _, link := range p.links {
			u, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", p.path, err)
			}
			if err != nil || u.IsAbs() {
				continue
			}
			target := p.path
			if u.Path != "" {
				target = path.Join(path.Dir(p.path), u.Path)
			}
			if _, err := os.Stat(path.Join(root, target)); err != nil || (u.Fragment != "" && !slices.Contains(anchors[target], u.Fragment)) {
				t.Errorf("%s: the link %s leads nowhere", p.path, link)
			}
			linked[target] = linked[target] || p.path == "README.md"
		}
	}
	for _, p := range all {
		if path.Dir(p.path) == "docs" && !linked[p.path] {
			t.Errorf("README.md does not list %s", p.path)
		}
	}
}
