package promote

import (
	"io/fs"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// history has the states that the two streams of a promotion have had, the newest first. It reads commits only as far
// back as it is asked to.
type history struct {
	promotion *catalog.Promotion
	past      func() (Past, error)
	states    []*content.Index
	// unread has the commits before the last state. newer is the commit that was read last, and watched has the paths that
	// the two streams are made of there.
	unread  []fs.FS
	newer   fs.FS
	watched []string
	// cut is set once it is known that this is a shallow clone.
	cut bool
	err error
}

// at returns a state, or nil if the history is shorter. Of several commits with the same streams, it has the newest.
func (h *history) at(i int) *content.Index {
	if i >= len(h.states) && h.past != nil {
		past, err := h.past()
		h.past = nil
		h.unread = past.Commits
		h.cut = past.Cut
		h.err = err
	}
	for ; i >= len(h.states) && len(h.unread) > 0; h.unread = h.unread[1:] {
		commit := h.unread[0]
		differs := func(name string) bool { return contentID(commit, name) != contentID(h.newer, name) }
		if h.newer == nil || slices.ContainsFunc(h.watched, differs) {
			h.add(commit)
		}
	}
	if i >= len(h.states) {
		return nil
	}
	return h.states[i]
}

// add passes over a commit whose streams cannot be read, as no cluster has acted on it.
func (h *history) add(commit fs.FS) {
	index := content.NewIndex(catalog.Open(commit))
	var watched []string
	for _, file := range []string{h.promotion.From, h.promotion.File} {
		stream, err := index.Stream(file)
		if err != nil {
			return
		}
		watched = append(watched, stream.Files...)
		for _, entry := range stream.Entries {
			watched = append(watched, entry.NamedPaths()...)
		}
	}
	h.states = append(h.states, index)
	h.newer = commit
	h.watched = watched
}

// contentID identifies a file or folder of a commit. It is "" if there is none.
func contentID(commit fs.FS, name string) string {
	info, err := fs.Stat(commit, name)
	if err != nil {
		return ""
	}
	if identified, ok := info.Sys().(interface{ ContentID() string }); ok {
		return identified.ContentID()
	}
	return content.DigestAt(tree.New(commit), name)
}
