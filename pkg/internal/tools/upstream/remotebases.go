package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

const (
	// remoteDir is the folder, beside a kustomization, that gets its remote bases.
	remoteDir = "remote"
	// maxRemoteDepth ends a circle of remote bases.
	maxRemoteDepth = 10
)

// withRemoteBases returns a source in which the kustomization in dir, and the kustomizations that it includes, name
// local copies instead of URLs.
func (d *Draft) withRemoteBases(ctx context.Context, files fs.FS, dir string, p part) (*tree.Tree, error) {
	l := localizer{Draft: d, part: p, source: tree.New(files), files: overlay.New(files), visited: map[string]bool{}}
	if err := l.localize(ctx, dir); err != nil || len(l.files.Top) == 0 {
		return l.source, err
	}
	return tree.New(l.files), nil
}

type localizer struct {
	*Draft
	part    part
	source  *tree.Tree
	files   overlay.FS
	visited map[string]bool
}

// localize replaces the remote bases of the kustomization in dir with copies. It skips a file that it cannot read,
// which the build then refuses.
func (l localizer) localize(ctx context.Context, dir string) error {
	file := kustomize.File(l.source, dir)
	if l.visited[dir] || file == "" || template.IsTemplate(file) {
		return nil
	}
	l.visited[dir] = true
	text, _ := l.source.Read(file)
	roots, _ := yamlfile.Parse(file, text)
	if len(roots) != 1 {
		return nil
	}
	edited := false
	for _, item := range slices.Concat(itemsOf(roots[0], "resources"), itemsOf(roots[0], "bases"), itemsOf(roots[0], "components")) {
		if !kustomize.IsRemote(item.Value) {
			if err := l.localize(ctx, path.Join(dir, item.Value)); err != nil {
				return err
			}
			continue
		}
		copied, err := l.copyIn(ctx, dir, item.Value)
		if err != nil {
			return fmt.Errorf("%s: a remote base: %w", file, err)
		}
		item.SetString(copied)
		edited = true
	}
	if !edited {
		return nil
	}
	text, err := yamlfile.Encode(roots)
	l.files.Put(file, text)
	return err
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// copyIn downloads a remote base, and returns the copy's path, relative to dir.
func (l localizer) copyIn(ctx context.Context, dir, address string) (string, error) {
	request := remoteBase(address)
	request.depth = l.part.depth + 1
	if request.depth > maxRemoteDepth {
		return "", fmt.Errorf("remote bases are nested deeper than the limit of %d\n"+
			"  look for one that includes itself", maxRemoteDepth)
	}
	if request.part().local && !l.part.local {
		return "", errors.New("it is a path on this machine, which a source from elsewhere may not name")
	}
	base, err := download(ctx, request)
	if err != nil {
		return "", err
	}
	name := unsafeInName.ReplaceAllString(strings.TrimSuffix(path.Base(base.Origin.Source), ".git"), "-")
	folder := path.Join(remoteDir, name+"-"+object.DigestOf([]string{base.Origin.Source, base.Origin.Path})[:6])
	for file, content := range base.files {
		l.files.Put(path.Join(dir, folder, file), content)
	}
	l.note("The remote base %s is copied to %s.",
		strings.TrimSpace(base.Origin.Source+" "+base.Origin.Path+" "+base.Origin.Ref), folder)
	if names := base.names(); len(names) == 1 && !strings.HasPrefix(strings.ToLower(names[0]), "kustomization") {
		return path.Join(folder, names[0]), nil
	}
	return folder, nil
}

var (
	// repositoryEnd matches where kustomize takes a repository's URL to end, and its folder to
	// begin: at //, after .git, or after HOST/OWNER/NAME.
	repositoryEnd = []*regexp.Regexp{
		regexp.MustCompile(`^((?:[a-z+]+://)?(?:[^/]|/[^/])+?)//(.*)$`), regexp.MustCompile(`^(.+?\.git)(?:/(.*))?$`),
		regexp.MustCompile(`^([a-z+]+://[^/]+/[^/]+/[^/]+|[^/]+:[^/]+/[^/]+)(?:/(.*))?$`),
	}
	urlScheme = regexp.MustCompile(`^[a-z+]+://`)
)

// remoteBase reads an address as kustomize does.
func remoteBase(address string) Request {
	text, rawQuery, _ := strings.Cut(strings.TrimPrefix(address, "git::"), "?")
	if strings.HasPrefix(text, "github.com") {
		text = "https://" + strings.Replace(text, ":", "/", 1)
	}
	query, _ := url.ParseQuery(rawQuery) // As in a URL, a malformed pair is passed over.
	ref := cmp.Or(query.Get("ref"), query.Get("version"))
	rest := urlScheme.ReplaceAllString(text, "")
	looksLikeGit := ref != "" || strings.Contains(rest, "//") || strings.Contains(rest, ".git/")
	if strings.HasPrefix(text, "http") && renderable.MatchString(text) && !looksLikeGit {
		return Request{Source: address}
	}
	request := Request{Source: text, Ref: cmp.Or(ref, "HEAD")}
	for _, end := range repositoryEnd {
		if parts := end.FindStringSubmatch(text); parts != nil && !strings.HasSuffix(parts[1], ":") {
			request.Source = parts[1]
			if parts[2] != "" {
				request.Paths = []string{parts[2]}
			}
			break
		}
	}
	return request
}
