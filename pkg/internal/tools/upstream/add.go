// Package upstream copies an upstream release into a repository's catalog, so that
// an agent needs nothing but git.
package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

const timeout = 10 * time.Minute

// Request says what to add, and from where.
type Request struct {
	// Root is the repository's folder, which has or gets releases/.
	Root             string
	Product, Version string
	// Source is a file, a folder, or the URL of a manifest, an archive, a git
	// repository, a chart repository or a chart in an OCI registry.
	Source string
	// More are further sources, for the same release. With no Source at all, the product's upstream gives them.
	More []string
	// Ref is the git branch, tag or commit, or the chart's version. Default:
	// Version, with or without a v.
	Ref string
	// Paths are the folders and files to take from a folder, archive or git repository.
	Paths []string
	// Chart names the chart to take from the chart repository at Source.
	Chart string
	// Digest, if set, must match the digest of the Origin.
	Digest string
	// PlainHTTP reaches an OCI registry without TLS.
	PlainHTTP bool

	// depth counts the kustomizations and charts that lead to this source, as a remote base or a dependency.
	depth int
	// index is the chart repository's index, if it has been read already.
	index *chartIndex
	// content is the same for two requests that are known to give the same files.
	content string
	// bare leaves out a chart's dependencies.
	bare bool
}

// Result says what was added.
type Result struct {
	// Dir is the release's folder, relative to Root.
	Dir string `json:"dir"`
	// Files counts the files that came from the source.
	Files  int    `json:"files"`
	Origin Origin `json:"origin"`
	// Previous is the version that Carried and Dropped speak of.
	Previous string `json:"previous,omitempty"`
	// Carried has the files and folders that were copied from the previous release.
	Carried []string `json:"carried,omitempty"`
	// Dropped has a phrase for each thing that was not copied from the previous release.
	Dropped []string `json:"dropped,omitempty"`
	// Notes are sentences on what was changed, and on what to check.
	Notes []string `json:"notes,omitempty"`
}

// Add writes one new release's folder, whole or not at all.
func Add(ctx context.Context, request Request) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	v, err := request.check()
	if err != nil {
		return Result{}, err
	}
	repository := os.DirFS(request.Root)
	previous, err := previousRelease(repository, request.Product, v)
	if err != nil {
		return Result{}, err
	}
	d, rules, err := request.fetch(ctx, repository, v)
	if err != nil {
		return Result{}, err
	}
	if request.Digest != "" && !sameDigest(request.Digest, d.Origin.Digest) {
		return Result{}, fmt.Errorf("%s: its digest is %s, not %s\n"+
			"  check the digest against the one that its makers publish", d.Origin.Source, d.Origin.Digest, request.Digest)
	}
	if err := d.complete(repository, request.Product, previous, v); err != nil {
		return Result{}, err
	}
	if err := CheckNeeds(repository, []*Draft{d}); err != nil {
		return Result{}, err
	}
	if len(rules.Edits) > 0 {
		after := overlay.New(repository).Apply(rules.Edits).Apply(d.Content())
		if err := cmp.Or(CheckRules(after, request.Product), CheckInUse(ctx, repository, after, request.Product)); err != nil {
			return Result{}, err
		}
	}
	if err := Write(ctx, request.Root, []*Draft{d}, rules.Edits); err != nil {
		return Result{}, err
	}
	d.Notes = append(d.Notes, rules.Remarks()...)
	if err := tryRender(ctx, repository, request.Product, v); err != nil {
		d.note("The release does not render with its default values:\n%v", err)
	}
	return d.Result, nil
}

func (r Request) check() (version.Version, error) {
	if len(validation.IsDNS1123Label(r.Product)) > 0 {
		return version.Version{}, fmt.Errorf("%q cannot be a product's name\n"+
			"  use up to 63 lower-case letters, digits and inner hyphens", r.Product)
	}
	if info, err := os.Stat(r.Root); err != nil || !info.IsDir() {
		return version.Version{}, fmt.Errorf("%q is not a folder\n"+
			"  add writes to a repository on disk: clone it, or run hopwise init", r.Root)
	}
	if r.PlainHTTP && !strings.HasPrefix(strings.ToLower(r.Source), "oci://") {
		return version.Version{}, errors.New("--plain-http is only for a source that starts with oci://\n  leave it out")
	}
	hasSourceFlags := r.Ref != "" || r.Chart != "" || len(r.Paths) > 0
	if r.Source == "" && hasSourceFlags {
		return version.Version{}, errors.New("--ref, --path and --chart need a SOURCE\n" +
			"  name one, or set them under upstream in product.yaml")
	}
	return version.ParseWritten(r.Version)
}

// previousRelease returns the highest release below v, if any. It fails if the catalog already has v.
func previousRelease(repository fs.FS, name string, v version.Version) (previous *catalog.Release, err error) {
	if _, err := fs.Stat(repository, path.Join("releases", name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	product, err := catalog.Open(repository).Product(name)
	if err != nil {
		return nil, err
	}
	for _, release := range product.Releases {
		if release.Version == v {
			return nil, fmt.Errorf("%s already exists, and add never overwrites\n"+
				"  to fetch it again, remove that folder first", release.Dir)
		}
		if release.Version.Compare(v) < 0 {
			previous = release
		}
	}
	return previous, nil
}

// tryRender renders the new release with its default values. Its error becomes only a note, since many charts need
// values that only the user knows.
func tryRender(ctx context.Context, repository fs.FS, name string, v version.Version) error {
	product, err := catalog.Open(repository).Product(name)
	if err != nil {
		return err
	}
	cluster, entry := catalog.DefaultCluster(name)
	for _, release := range product.Releases {
		if release.Version == v {
			_, err = render.Render(ctx, render.Input{Files: repository, Release: release, Cluster: cluster, Entry: entry})
		}
	}
	return err
}

// refs lists what to ask the source for, in order.
func (r Request) refs() []string {
	if r.Ref != "" {
		return []string{r.Ref}
	}
	if bare, hasV := strings.CutPrefix(r.Version, "v"); hasV {
		return []string{r.Version, bare}
	}
	return []string{r.Version, "v" + r.Version}
}

// fetch downloads the request's sources, or else the release of the product's upstream. If that is another catalog, its
// rules come along.
func (r Request) fetch(ctx context.Context, repository fs.FS, v version.Version) (d *Draft, rules rulemerge.Result, err error) {
	if r.Source != "" {
		d, err = r.downloadSources(ctx)
		return d, rules, err
	}
	product, err := catalog.Open(repository).Product(r.Product)
	if err != nil {
		return nil, rules, fmt.Errorf("%w\n  or name the SOURCE to add it from", err)
	}
	feed, err := FeedOf(ctx, r.Root, repository, product)
	if err != nil {
		return nil, rules, err
	}
	defer feed.Close()
	if rules, err = feed.MergeRules(); err == nil {
		err = rules.Refusal("keep yours with: hopwise update " + r.Product + " --keep-mine")
	}
	if err == nil {
		d, err = feed.download(ctx, v)
	}
	return d, rules, err
}

func (r Request) downloadSources(ctx context.Context) (*Draft, error) {
	var parts []placed
	for _, source := range append([]string{r.Source}, r.More...) {
		r.Source = source
		parts = append(parts, placed{Request: r})
	}
	return downloadAll(ctx, parts)
}

// part says what to take of a source's files.
type part struct {
	// paths are as an fs.FS takes them. There is at least one.
	paths []string
	// depth and bare are as in Request. local is set if the source is on this machine, so that its kustomizations may name other
	// sources on this machine.
	depth int
	local bool
	bare  bool
}

func (r Request) part() part {
	p := part{depth: r.depth, bare: r.bare, local: !looksRemote.MatchString(r.Source) || strings.HasPrefix(r.Source, "file://")}
	for _, name := range r.Paths {
		p.paths = append(p.paths, path.Clean(strings.TrimLeft(filepath.ToSlash(name), "/")))
	}
	if len(p.paths) == 0 {
		p.paths = []string{"."}
	}
	return p
}

// whole reports whether the whole source is taken.
func (p part) whole() bool { return slices.Equal(p.paths, []string{"."}) }
