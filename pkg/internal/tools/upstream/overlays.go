package upstream

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// ownKustomizations returns the files to carry, where the user has laid a kustomization over a folder that the source
// now fills. It reports a kustomization that cannot be carried.
func (c *carrier) ownKustomizations() (names []string) {
	fresh := fstest.MapFS{}
	for name, content := range c.files {
		fresh[name] = &fstest.MapFile{Data: content}
	}
	for _, component := range c.previous.Spec.Components {
		dir := path.Clean(component.Path)
		old := kustomize.File(c.repository, c.old(dir))
		if !fs.ValidPath(dir) || old == "" || !c.has(dir) {
			continue
		}
		file := path.Join(dir, path.Base(old))
		isReplaced := kustomize.File(tree.New(fresh), dir) != ""
		switch {
		case !c.isOwn(file) && !isReplaced:
			c.Dropped = append(c.Dropped, file+", which the source does not have")
		case !c.isOwn(file):
		case !isReplaced:
			names = append(names, c.overlayFiles(file)...)
		case c.origin.Entries != nil && !c.isUnchanged(file):
			c.Dropped = append(c.Dropped, file+", as the source has its own")
		}
	}
	return names
}

// isOwn reports whether a file of the previous release came from anywhere but the new release's source.
func (c *carrier) isOwn(name string) bool {
	return !c.wasUpstream(name) || c.withNewVersion(c.origin.Source) != c.Origin.Source
}

func (c *carrier) isUnchanged(name string) bool {
	old, err := c.repository.Read(c.old(name))
	return err == nil && string(old) == string(c.files[name])
}

// overlayFiles returns a kustomization, and the user's files that it reads. It returns none unless it reads a file of
// the new source, as the new release would otherwise be the old one under a new name.
func (c *carrier) overlayFiles(file string) (own []string) {
	read := map[string]bool{}
	for _, name := range kustomize.Reach(c.repository, c.old(path.Dir(file))) {
		name, isInside := strings.CutPrefix(name, c.previous.Dir+"/")
		if !isInside {
			continue
		}
		read[name] = c.has(name)
		if !c.has(name) && c.isOwn(name) {
			own = append(own, name)
		}
	}
	unread := slices.DeleteFunc(c.names(), func(name string) bool { return read[name] })
	if len(unread) == len(c.files) {
		c.Dropped = append(c.Dropped, file+", which names none of the new files")
		return nil
	}
	c.note("Check %s: it was written for %s, and may pin its images.", file, c.Previous)
	isIgnored := func(name string) bool { return within(name, path.Dir(file)) && manifestName.MatchString(name) }
	if at := slices.IndexFunc(unread, isIgnored); at >= 0 {
		c.note("%s does not read all the new files, such as %s.", file, unread[at])
	}
	return own
}
