package source

import (
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// ErrNoRef is wrapped by the error for a ref that the repository lacks.
var ErrNoRef = errors.New("no branch, tag or commit")

var errNoHead = errors.New("HEAD names no commit\n  commit something, or name a branch with --ref")

// fullNames lists what a short name may stand for, in git's order.
func fullNames(ref string) []string {
	if ref == "" {
		ref = "HEAD"
	}
	var names []string
	for _, rule := range plumbing.RefRevParseRules {
		names = append(names, fmt.Sprintf(rule, ref))
	}
	return names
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
		return plumbing.ZeroHash, fmt.Errorf("commits %.12s and %.12s share no history\n  compare with the branch that this one was made from", a, b)
	}
	return bases[0].Hash, nil
}
