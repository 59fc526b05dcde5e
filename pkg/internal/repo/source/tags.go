package source

import (
	"context"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Tags returns the commit of each tag, by the tag's name. It does not fetch the commits.
func (s *Source) Tags(ctx context.Context) (map[string]string, error) {
	if s.history == nil {
		return nil, s.withRepoName(errNoGit)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	tags, err := s.history.tags(ctx)
	return tags, s.withRepoName(err)
}

func (r *remote) tags(ctx context.Context) (map[string]string, error) {
	session, refs, err := r.connect(ctx, r.credentials())
	if err != nil {
		return nil, err
	}
	defer session.Close()
	tags := map[string]string{}
	for _, hashes := range []map[string]plumbing.Hash{refs.References, refs.Peeled} {
		for name, hash := range hashes {
			if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
				tags[tag] = hash.String()
			}
		}
	}
	return tags, nil
}

func (l *local) tags(ctx context.Context) (map[string]string, error) {
	var names []plumbing.ReferenceName
	l.mu.Lock()
	refs, err := l.storage.IterReferences()
	if err == nil {
		err = refs.ForEach(func(ref *plumbing.Reference) error {
			names = append(names, ref.Name())
			return nil
		})
	}
	l.mu.Unlock()
	tags := map[string]string{}
	for _, name := range names {
		if !name.IsTag() {
			continue
		}
		if commit, err := l.resolve(ctx, name.String()); err == nil { // A tag may name something other than a commit.
			tags[strings.TrimPrefix(name.String(), "refs/tags/")] = commit.String()
		}
	}
	return tags, err
}
