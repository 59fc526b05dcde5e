package upstream

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// fromGitURL reads a git repository. It also accepts kustomize's form, URL//FOLDER?ref=REF.
func fromGitURL(ctx context.Context, r Request, address *url.URL) (*Draft, error) {
	repository, folder, _ := strings.Cut(address.Path, "//")
	plain := url.URL{Scheme: address.Scheme, User: address.User, Host: address.Host, Path: repository}
	return fromGit(ctx, r, plain.String(), folder, address.Query())
}

// shortSSHReader returns the reader for USER@HOST:PATH, which is not a URL. It also returns the source's name.
func shortSSHReader(text string) (reader, string) {
	name, rawQuery, _ := strings.Cut(text, "?")
	repository, folder, _ := strings.Cut(name, "//")
	query, _ := url.ParseQuery(rawQuery) // As in a URL, a malformed pair is passed over.
	return func(ctx context.Context, r Request) (*Draft, error) {
		return fromGit(ctx, r, repository, folder, query)
	}, name
}

func fromGit(ctx context.Context, r Request, repository, folder string, query url.Values) (d *Draft, err error) {
	r.Ref = cmp.Or(r.Ref, query.Get("ref"))
	if len(r.Paths) == 0 && folder != "" {
		r.Paths = []string{folder}
	}
	for _, ref := range r.refs() {
		d, err = fromRepository(ctx, source.Options{Repo: repository, Ref: ref, Wrap: withRetries}, r.part())
		if !errors.Is(err, source.ErrNoRef) {
			break
		}
	}
	if errors.Is(err, source.ErrNoRef) && r.Ref == "" {
		return nil, errors.New("there is no tag " + strings.Join(r.refs(), " or ") + "\n  name a branch, tag or commit with --ref")
	} else if err != nil {
		return nil, err
	}
	d.Origin.setPaths(r.Paths)
	return d, nil
}

// fromRepository reads a commit, or with no ref a folder as it is.
func fromRepository(ctx context.Context, options source.Options, p part) (*Draft, error) {
	repository, err := source.Open(options)
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	snapshot, err := repository.Pull(ctx)
	if err != nil {
		return nil, err
	}
	d, err := pick(ctx, snapshot.Files, p)
	if err == nil && options.Ref != "" {
		d.Origin.Ref = options.Ref
		d.Origin.Commit = snapshot.Commit
		d.published = snapshot.Time
	}
	return d, err
}
