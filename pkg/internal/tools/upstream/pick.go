package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

var renderable = regexp.MustCompile(`(?i)\.(yaml|yml|json|tmpl|tgz)$`)

// fromFile takes a manifest whole, or the part of an archive that p names.
func fromFile(ctx context.Context, name string, content []byte, p part) (d *Draft, err error) {
	switch {
	case isArchive(content):
		d, err = fromArchive(ctx, content, p)
	case !p.whole():
		err = errors.New("it is a single file, with no folders\n  drop --path; a git repository needs --ref")
	default:
		d, err = fromManifest(name, content)
	}
	if err == nil {
		d.Origin.Digest = digestOf(content)
	}
	return d, err
}

func fromManifest(name string, content []byte) (*Draft, error) {
	name = strings.TrimLeft(name, "./")
	if !renderable.MatchString(name) || isArchiveName(name) || !fs.ValidPath(name) {
		name = "install.yaml"
	}
	if !strings.HasSuffix(name, ".tmpl") {
		docs, err := manifest.Parse(name, content)
		isWebPage := strings.HasPrefix(http.DetectContentType(bytes.TrimSpace(content)), "text/html")
		switch {
		case err != nil && isWebPage:
			return nil, errors.New("it is a web page\n  give the URL of the raw file; " +
				"a chart repository needs --chart, and a git repository --ref")
		case err != nil:
			return nil, err
		case len(docs) == 0:
			return nil, errors.New("it has no Kubernetes objects\n  give a manifest, an archive or a folder")
		}
	}
	d := newDraft()
	return d, d.add(name, content)
}

// pick takes a part of a source. If there are several paths, each folder keeps its own name.
func pick(ctx context.Context, files fs.FS, p part) (*Draft, error) {
	if len(p.paths) == 1 {
		return pickOne(ctx, files, p.paths[0], p)
	}
	all := newDraft()
	for _, name := range p.paths {
		d, err := pickOne(ctx, files, name, p)
		if err != nil {
			return nil, err
		}
		if info, err := fs.Stat(files, name); err == nil && info.IsDir() {
			d.move(".", path.Base(name))
		}
		if err := all.merge(d); err != nil {
			return nil, err
		}
	}
	all.Origin.Digest = all.digest()
	return all, nil
}

// missingPath is the error for a path that a source lacks.
type missingPath string

func (name missingPath) Error() string {
	return fmt.Sprintf("it has no %s\n  give --path a file or folder inside it", string(name))
}

// pickOne takes one file or folder.
func pickOne(ctx context.Context, files fs.FS, name string, p part) (*Draft, error) {
	source := tree.New(files)
	info, err := fs.Stat(files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return nil, missingPath(name)
	case err != nil:
		return nil, err
	case !info.IsDir():
		content, err := source.Read(name)
		if err != nil {
			return nil, err
		}
		return fromFile(ctx, path.Base(name), content, part{paths: []string{"."}, depth: p.depth, local: p.local})
	}
	d := newDraft()
	if source, err = d.withRemoteBases(ctx, files, name, p); err != nil {
		return nil, err
	}
	if err := d.takeFolder(ctx, source, name); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(d.names(), renderable.MatchString) {
		return nil, errors.New("it has no manifest, kustomization or chart\n  pick the folder that has them with --path")
	}
	d.Origin.Digest = d.digest()
	if p.bare {
		return d, nil
	}
	return d, d.addDependencies(ctx, source, name, p)
}

func (d *Draft) takeFolder(ctx context.Context, source *tree.Tree, dir string) error {
	if !chart.Is(source, dir) {
		if nested, err := d.nestKustomization(ctx, source, dir); nested || err != nil {
			return err
		}
	}
	names, err := listFiles(source, dir)
	if err != nil {
		return err
	}
	return d.copy(source, names, func(name string) string { return strings.TrimPrefix(name, dir+"/") })
}

func (d *Draft) copy(from *tree.Tree, names []string, rename func(string) string) error {
	for _, name := range names {
		content, err := from.Read(name)
		if err == nil {
			err = d.add(rename(name), content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listFiles(source *tree.Tree, dir string) ([]string, error) {
	return source.List(dir, func(name string, _ fs.FileInfo) bool { return isNotCopied(name) })
}

// isNotCopied is true of git's settings: a .gitignore would keep part of the release out of the user's commit.
func isNotCopied(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".git") || base == originFile
}
