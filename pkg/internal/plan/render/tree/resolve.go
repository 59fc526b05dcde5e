package tree

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
)

const maxLinks = 40

// entry is a file or folder, by its path with no symbolic link in it.
type entry struct {
	path string
	info fs.FileInfo
}

// resolve follows links itself, because an fs.FS may follow them anywhere.
func (t *Tree) resolve(name string, links int) (entry, error) {
	return t.entries.get(strconv.Itoa(links)+":"+name, func() (entry, error) {
		if !fs.ValidPath(name) {
			return entry{}, fmt.Errorf("%s: the path leaves the repository; copy the file into it", name)
		}
		if name == "." {
			info, err := fs.Stat(t.fsys, name)
			return entry{name, info}, err
		}
		parent, err := t.resolve(path.Dir(name), links)
		if err != nil {
			return entry{}, err
		}
		if !parent.info.IsDir() {
			return entry{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		return t.resolveLinks(path.Join(parent.path, path.Base(name)), links)
	})
}

func (t *Tree) resolveLinks(name string, links int) (entry, error) {
	info, err := fs.Lstat(t.fsys, name)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return entry{name, info}, err
	}
	if links >= maxLinks {
		return entry{}, loop(name)
	}
	link, err := fs.ReadLink(t.fsys, name)
	if err != nil {
		return entry{}, err
	}
	target := path.Join(path.Dir(name), link)
	if path.IsAbs(link) || !fs.ValidPath(target) {
		return entry{}, fmt.Errorf("%s: the symbolic link leaves the repository; put a copy of its target in its place", name)
	}
	return t.resolve(target, links+1)
}

func loop(name string) error {
	return fmt.Errorf("%s: the symbolic link leads back to itself; remove it", name)
}
