package upstream

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// An archive may be a whole project, of which the release is one folder.
const (
	maxUnpackedBytes = 1 << 30
	maxEntries       = 100_000
)

// extractor writes an archive's entries to a temporary folder.
type extractor struct {
	root    *os.Root
	bytes   int64
	entries int
}

// entry is a member of an archive. A link's content is its target.
type entry struct {
	name    string
	mode    fs.FileMode
	size    int64
	content io.Reader
}

func (x *extractor) extract(e entry) error {
	x.entries++
	if x.entries > maxEntries || e.size < 0 || e.size > maxUnpackedBytes-x.bytes {
		return fmt.Errorf("it exceeds the limit of %d GiB or %d entries\n"+
			"  unpack it yourself, and give the folder that has the manifests", maxUnpackedBytes>>30, maxEntries)
	}
	x.bytes += e.size
	name := path.Clean(strings.ReplaceAll(e.name, `\`, "/")) // as Windows' tools write them
	isLink := e.mode&fs.ModeSymlink != 0
	switch {
	case !fs.ValidPath(name):
		return fmt.Errorf("its entry %q leads outside it\n  do not trust this archive", e.name)
	case !isLink && !e.mode.IsRegular(), strings.HasSuffix(e.name, `\`), isMacMetadata(name):
		return nil
	}
	if err := x.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if isLink {
		target, err := io.ReadAll(io.LimitReader(e.content, 4096))
		return errors.Join(err, x.root.Symlink(string(target), name))
	}
	file, err := x.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, e.content)
	return errors.Join(err, file.Close())
}

func isMacMetadata(name string) bool {
	return topName(name) == "__MACOSX" || strings.HasPrefix(path.Base(name), "._")
}
