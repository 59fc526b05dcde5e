package upstream

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
)

const chartFile = "Chart.yaml"

type shape int

const (
	folderShape shape = iota
	fileShape
	chartShape
)

// canReplace reports whether a source of this shape can replace a component of the old shape. A single file can replace
// a folder, as a folder may hold just one file.
func (s shape) canReplace(old shape) bool { return s == old || (s == fileShape && old == folderShape) }

// fitComponents makes the previous release's component paths lead to the new files. It returns the paths for which the
// source has no replacement, so that they are copied.
func (c *carrier) fitComponents() (own []string) {
	components := slices.Clone(c.previous.Spec.Components)
	for i := range components {
		components[i].Path = path.Clean(components[i].Path)
	}
	if i := c.replacedComponent(components); i >= 0 {
		c.moveSourceTo(components[i])
		components = slices.Delete(components, i, i+1)
	}
	for _, component := range components {
		switch renamed := c.withNewVersion(component.Path); {
		case !fs.ValidPath(component.Path), c.has(component.Path):
		case c.has(renamed):
			c.repoint(component, renamed)
		case !c.wasUpstream(component.Path):
			own = append(own, component.Path)
		}
	}
	return own
}

func (c *carrier) withNewVersion(name string) string {
	return strings.ReplaceAll(name, c.previous.Version.String(), c.version.String())
}

// replacedComponent returns the index of the component that the source as a whole replaces, as a new chart replaces
// shop-1.0.0.tgz. It returns -1 if the source can stay where it is.
func (c *carrier) replacedComponent(components []api.Component) int {
	var candidates, named []int
	for i, component := range components {
		name := component.Path
		if name == "." || c.leadsToNewFiles(name) {
			return -1
		}
		writtenByUser := c.origin.Entries != nil && !c.wasUpstream(name)
		if !fs.ValidPath(name) || !c.shape().canReplace(c.oldShape(name)) || writtenByUser {
			continue
		}
		candidates = append(candidates, i)
		if name != c.withNewVersion(name) || strings.Contains(component.Name+"/"+name, c.previous.Product.Name) {
			named = append(named, i)
		}
	}
	for _, found := range [][]int{candidates, named} {
		if len(found) == 1 {
			return found[0]
		}
	}
	if len(candidates) > 1 {
		c.note("No component's path leads to the new files: point one at them in release.yaml.")
	}
	return -1
}

// leadsToNewFiles reports whether the source has a component's path, as it is or with the new version in it. The files
// inside a chart do not count.
func (c *carrier) leadsToNewFiles(name string) bool {
	return c.shape() != chartShape && (c.has(name) || c.has(c.withNewVersion(name)))
}

func (d *Draft) shape() shape {
	switch {
	case d.files[chartFile] != nil:
		return chartShape
	case len(d.files) == 1 && path.Dir(d.names()[0]) == ".":
		return fileShape
	}
	return folderShape
}

func (c *carrier) oldShape(name string) shape {
	if chart.Is(c.repository, c.old(name)) {
		return chartShape
	}
	if info, err := c.repository.Stat(c.old(name)); err == nil && !info.IsDir() {
		return fileShape
	}
	return folderShape
}

// moveSourceTo moves the source to the component's place.
func (c *carrier) moveSourceTo(component api.Component) {
	from := "."
	to := c.withNewVersion(component.Path)
	switch {
	case c.oldShape(component.Path) == fileShape:
		from = c.names()[0]
		to = path.Join(path.Dir(to), from)
	case isArchiveName(to):
		to = path.Join(path.Dir(to), component.Name)
	}
	if !c.repoint(component, to) {
		to = component.Path
	}
	c.move(from, to)
}

// repoint sets a component's path in release.yaml, and reports whether the path changed. It cannot change a component
// that product.yaml defines.
func (c *carrier) repoint(component api.Component, to string) bool {
	if to == component.Path || !c.rules.setPath(component.Name, to) {
		return false
	}
	c.note("The path of the component %s is now %s, not %s.", component.Name, to, component.Path)
	return true
}
