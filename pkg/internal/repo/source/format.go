package source

import (
	"errors"
	"strings"

	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// These errors name ways in which git can store a repository, and which go-git mistakes for missing refs or objects.
var (
	errSHA256 = errors.New("the repository uses SHA-256 hashes, which Hopwise cannot read\n" +
		"  keep the catalog in one that uses SHA-1, as git init --object-format=sha1 makes")
	errReftable = errors.New("the repository keeps its refs in a reftable, which Hopwise cannot read\n" +
		"  run git refs migrate --ref-format=files, or give its server's URL")
	errLoosePacks = errors.New("git maintenance has moved objects to packs that Hopwise cannot read\n  run git repack -a -d")
	errPartial    = errors.New("this is a partial clone, which lacks some files of its commits\n" +
		"  clone it without --filter, or give its server's URL")
)

// checkFormat returns an error if no commit at all can be read in the repository.
func (l *local) checkFormat() error {
	switch extensions := l.settings().Section("extensions"); {
	case strings.EqualFold(extensions.Option("objectFormat"), "sha256"):
		return errSHA256
	case strings.EqualFold(extensions.Option("refStorage"), "reftable"):
		return errReftable
	}
	return nil
}

// explainAbsence replaces go-git's bare "object not found", where the reason is known.
func (l *local) explainAbsence(err error) error {
	if !errors.Is(err, plumbing.ErrObjectNotFound) {
		return err
	}
	files := l.storage.Filesystem()
	if packs, _ := util.Glob(files, files.Join("objects", "pack", "loose-*.pack")); len(packs) > 0 {
		return errLoosePacks
	}
	for _, remote := range l.settings().Section("remote").Subsections {
		if remote.Option("promisor") == "true" {
			return errPartial
		}
	}
	return err
}

// settings returns the repository's git config, or an empty config if it cannot be read.
func (l *local) settings() *config.Config {
	if parsed, err := withStorage(l, l.storage.Config); err == nil {
		return parsed.Raw
	}
	return config.New()
}
