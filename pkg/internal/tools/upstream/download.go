package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
)

var (
	// looksRemote also matches git's USER@HOST:PATH, and a URL with a password but no scheme.
	looksRemote = regexp.MustCompile(`://|^[^/]+@[^/]+:|^[^/]+:[^/]*@`)
	gitPath     = regexp.MustCompile(`\.git(/?$|//)`)
	// strayPassword is what is left of USER:PASSWORD@ when the password has a raw /, ? or #.
	strayPassword = regexp.MustCompile(`^[^/]*://[^/?#@]*:[^/?#@]*[/?#].*@`)
)

// download works out the kind of source, and reads the source.
func download(ctx context.Context, r Request) (*Draft, error) {
	read, name, err := chooseReader(r)
	if err != nil {
		return nil, err
	}
	d, err := read(ctx, r)
	if err != nil {
		if strings.HasPrefix(err.Error(), name) {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d.Origin.Source = name
	if d.Origin.Path == "" {
		d.Origin.setPaths(r.Paths)
	}
	return d, nil
}

type reader func(context.Context, Request) (*Draft, error)

// chooseReader returns the reader for the request's source, and the source's name without credentials.
func chooseReader(r Request) (reader, string, error) {
	if !looksRemote.MatchString(r.Source) {
		if r.Chart != "" {
			return nil, "", errors.New("--chart needs the URL of a chart repository\n" +
				"  for a chart on disk, give its folder or archive alone")
		}
		return fromDisk, r.Source, nil
	}
	text, markedGit := strings.CutPrefix(r.Source, "git+")
	if gitssh.Is(text) && !strings.Contains(text, "://") {
		read, name := shortSSHReader(text)
		return read, name, nil
	}
	withoutDigest, _, _ := strings.Cut(text, "@sha256:")
	address, err := url.Parse(text)
	if err != nil || address.Scheme == "" || address.Opaque != "" || strayPassword.MatchString(withoutDigest) {
		// The parser's own error would quote a password.
		return nil, "", errors.New("the source's URL is malformed\n" +
			"  write https://HOST/PATH or oci://HOST/PATH, and percent-encode any password in it")
	}
	with := func(read func(context.Context, Request, *url.URL) (*Draft, error)) (reader, string, error) {
		return func(ctx context.Context, r Request) (*Draft, error) { return read(ctx, r, address) }, public(address), nil
	}
	looksLikeGit := markedGit || r.Ref != "" || gitPath.MatchString(address.Path)
	switch isHTTP := address.Scheme == "http" || address.Scheme == "https"; {
	case address.Scheme == "oci":
		return with(fromRegistry)
	case isHTTP && (r.Chart != "" || path.Base(address.Path) == indexFile):
		return with(fromChartRepository)
	case address.Scheme == "file", address.Scheme == "ssh", isHTTP && looksLikeGit:
		return with(fromGitURL)
	case isHTTP:
		return with(fromURL)
	}
	return nil, "", fmt.Errorf("cannot fetch from a %s:// URL\n"+
		"  give an https://, ssh:// or oci:// URL, or fetch it yourself and give the folder", address.Scheme)
}

// public returns a URL without its login, and without its query, which often holds a token.
func public(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func fromDisk(ctx context.Context, r Request) (*Draft, error) {
	info, err := os.Stat(r.Source)
	switch {
	case err != nil:
		return nil, errors.New("there is no such file or folder\n  check the path; a URL starts with https:// or oci://")
	case info.IsDir():
		return fromRepository(ctx, source.Options{Repo: r.Source, Ref: r.Ref}, r.part())
	case r.Ref != "":
		return nil, errors.New("a file has no refs\n  drop --ref")
	}
	file, err := os.Open(r.Source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := readAtMost(file, info.Size())
	if err != nil {
		return nil, err
	}
	return fromFile(ctx, filepath.Base(r.Source), content, r.part())
}

func fromURL(ctx context.Context, r Request, address *url.URL) (*Draft, error) {
	content, err := get(ctx, address)
	if errors.Is(err, errDownloadTooLarge) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w\n  check the URL; a chart repository needs --chart, and a git repository --ref", err)
	}
	return fromFile(ctx, path.Base(address.Path), content, r.part())
}

var errDownloadTooLarge = fmt.Errorf("it is larger than the limit of %d MiB for one download\n"+
	"  unpack it yourself, and give the folder that has the manifests", maxBytes>>20)

// readAtMost refuses at once if the size that was announced is too large.
func readAtMost(r io.Reader, announced int64) (content []byte, err error) {
	if announced <= maxBytes {
		content, err = io.ReadAll(io.LimitReader(r, maxBytes+1))
	}
	if announced > maxBytes || len(content) > maxBytes {
		return nil, errDownloadTooLarge
	}
	return content, err
}
