package fetch

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/source"
)

// fromGitURL also takes kustomize's form, URL//FOLDER?ref=REF.
func fromGitURL(ctx context.Context, r Request, address *url.URL) (d *draft, err error) {
	repository, folder, _ := strings.Cut(address.Path, "//")
	r.Path, r.Ref = cmp.Or(r.Path, folder), cmp.Or(r.Ref, address.Query().Get("ref"))
	plain := url.URL{Scheme: address.Scheme, User: address.User, Host: address.Host, Path: repository}
	for _, ref := range r.refs() {
		d, err = fromRepository(ctx, source.Options{Repo: plain.String(), Ref: ref}, r.subpath())
		if !errors.Is(err, source.ErrNoRef) {
			break
		}
	}
	if errors.Is(err, source.ErrNoRef) && r.Ref == "" {
		return nil, errors.New("there is no tag " + strings.Join(r.refs(), " or ") + "\n  name a branch, tag or commit with --ref")
	} else if err != nil {
		return nil, err
	}
	d.Origin.Path = r.Path
	return d, nil
}

// fromRepository reads a commit, or with no ref a folder as it is.
func fromRepository(ctx context.Context, options source.Options, name string) (*draft, error) {
	repository, err := source.Open(options)
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	snapshot, err := repository.Pull(ctx)
	if err != nil {
		return nil, err
	}
	d, err := pick(ctx, snapshot.Files, name)
	if err == nil && options.Ref != "" {
		d.Origin.Ref, d.Origin.Commit = options.Ref, snapshot.Commit
	}
	return d, err
}
