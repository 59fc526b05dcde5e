package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// Azure DevOps requires multi_ack, which go-git hides unless this global says otherwise. go-git's support for multi_ack
// is incomplete only in negotiation, and we never negotiate.
func init() {
	transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack}
}

// fetchSpec says what to fetch: the files of the commits or, if history is set, their ancestors and no files.
type fetchSpec struct {
	commits []plumbing.Hash
	history bool
	// depth is how many generations of commits to fetch the files of. Zero counts as 1.
	depth int
}

func (r *remote) fetch(ctx context.Context, spec fetchSpec) (*spool, error) {
	c := r.credentials()
	session, refs, err := r.connect(ctx, c)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	ctx, cancel := withTimeout(ctx, r.fetchTimeout)
	defer cancel()
	request, err := spec.request(refs.Capabilities)
	if err == nil && r.strict && !refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		err = r.wantRefs(request, refs)
	}
	if err != nil {
		return nil, err
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("asking for commit %.12s: %w", spec.commits[0], c.explain(ctx, err))
	}
	defer response.Close()
	fetched, err := unpack(packStream(request.Capabilities, response), spec.history)
	if err != nil {
		return nil, fmt.Errorf("fetching commit %.12s: %w", spec.commits[0], c.explain(ctx, err))
	}
	return fetched, nil
}

func (spec fetchSpec) request(offered *capability.List) (*packp.UploadPackRequest, error) {
	request := packp.NewUploadPackRequestFromCapabilities(offered)
	request.Wants = append(request.Wants, spec.commits...)
	var err error
	use := func(c capability.Capability) bool {
		if offered.Supports(c) {
			err = errors.Join(err, request.Capabilities.Set(c))
		}
		return offered.Supports(c)
	}
	use(capability.NoProgress)
	if spec.history && use(capability.Filter) {
		request.Filter = packp.FilterBlobNone()
	}
	if !spec.history && use(capability.Shallow) {
		request.Depth = packp.DepthCommits(max(spec.depth, 1))
	}
	return request, err
}

// errMoved means that a push came between asking for the ref and for its commit.
var errMoved = errors.New("the ref moved while it was being fetched")

// wantRefs rewrites a request for a server that gives only what a ref points at. For the commit of an annotated tag, it
// asks for the tag. For a pinned commit that no ref points at, it asks for the whole history.
func (r *remote) wantRefs(request *packp.UploadPackRequest, refs *packp.AdvRefs) error {
	tips := map[plumbing.Hash]plumbing.Hash{}
	for name, hash := range refs.References {
		tips[cmp.Or(refs.Peeled[name], hash)] = hash
	}
	if refs.Head != nil {
		tips[*refs.Head] = *refs.Head
	}
	for i, commit := range request.Wants {
		switch tip, offered := tips[commit]; {
		case offered:
			request.Wants[i] = tip
		case r.pinned[commit]:
			request.Wants = slices.Collect(maps.Values(tips))
			request.Depth = packp.DepthCommits(0)
			return nil
		default:
			return errMoved
		}
	}
	return nil
}

func packStream(agreed *capability.List, response io.Reader) io.Reader {
	switch {
	case agreed.Supports(capability.Sideband64k):
		return sideband.NewDemuxer(sideband.Sideband64k, response)
	case agreed.Supports(capability.Sideband):
		return sideband.NewDemuxer(sideband.Sideband, response)
	}
	return response
}
