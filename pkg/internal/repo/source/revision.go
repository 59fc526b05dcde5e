package source

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// ErrNoRef is wrapped by the error for a ref that the repository lacks.
var ErrNoRef = errors.New("no branch, tag or commit")

var errNoHead = errors.New("HEAD names no commit\n  commit something, or name a branch with --ref")

// fullNames lists what a short name may stand for, in git's order, except that a branch comes before a tag. An old tag with
// the name of the branch that a cluster follows must not take that cluster back.
func fullNames(ref string) []string {
	if ref == "" {
		ref = "HEAD"
	}
	var names []string
	if ref != "HEAD" && !strings.HasPrefix(ref, "refs/") {
		names = append(names, plumbing.NewBranchReferenceName(ref).String())
	}
	for _, rule := range plumbing.RefRevParseRules {
		names = append(names, fmt.Sprintf(rule, ref))
	}
	return names
}

// revision resolves a name or a hash, with any ~ and ^ after it.
func revision(storage *diskStorage, ref string) (plumbing.Hash, error) {
	end := strings.IndexAny(ref+"~", "~^")
	start, err := startOf(storage, ref[:end])
	if err != nil {
		return plumbing.ZeroHash, err
	}
	commit, err := (&git.Repository{Storer: storage}).ResolveRevision(plumbing.Revision(start + ref[end:]))
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return *commit, nil
}

var (
	shortHash    = regexp.MustCompile(`^[0-9a-fA-F]{1,39}$`)
	errAmbiguous = errors.New("begins the hash of more than one commit\n  give more of its digits")
)

// startOf resolves the part of a revision before any ~ or ^. It follows git's rules where go-git does not: "2024" is tried
// as a name before it is tried as a short hash, and a short hash has at least four digits and fits only one commit.
func startOf(storage *diskStorage, name string) (string, error) {
	for _, full := range fullNames(name) {
		if named, err := storer.ResolveReference(storage, plumbing.ReferenceName(full)); err == nil {
			// go-git would report a missing object as a missing name.
			_, err = storage.EncodedObject(plumbing.AnyObject, named.Hash())
			return named.Hash().String(), err
		}
	}
	switch {
	case !shortHash.MatchString(name):
		return name, nil
	case len(name) < 4:
		return "", plumbing.ErrReferenceNotFound
	}
	prefix, _ := hex.DecodeString(name[:len(name)&^1])
	candidates, err := storage.HashesWithPrefix(prefix)
	commits := 0
	for _, hash := range candidates {
		if _, err := object.GetCommit(storage, hash); err == nil && strings.HasPrefix(hash.String(), strings.ToLower(name)) {
			commits++
		}
	}
	if commits > 1 {
		return "", errAmbiguous
	}
	return name, err
}

func commonAncestor(commits storer.EncodedObjectStorer, a, b plumbing.Hash) (plumbing.Hash, error) {
	first, err := object.GetCommit(commits, a)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	second, err := object.GetCommit(commits, b)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	bases, err := first.MergeBase(second)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if len(bases) == 0 {
		return plumbing.ZeroHash, fmt.Errorf("commits %.12s and %.12s share no history\n"+
			"  compare with the branch that this one was made from", a, b)
	}
	return bases[0].Hash, nil
}

// HasNoCommit reports whether an error only says that nothing is committed yet, as in a folder outside git.
func HasNoCommit(err error) bool { return errors.Is(err, errNoGit) || errors.Is(err, errNoHead) }
