package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/gobwas/glob"
	"helm.sh/helm/v4/pkg/strvals"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// argoValues merges the values as Argo CD does: valueFiles, then valuesObject or else values, then parameters.
func (im *importer) argoValues(ctx context.Context, i *Imported, o *origin) error {
	helm := mapAt(i.Reconciler.Sources()[chartSourceOf(*i.Reconciler)], "/helm")
	helm = i.withOverrides(helm, o)
	i.values = api.Values{}
	names := textsAt(helm, "/valueFiles")
	for _, name := range names {
		err := im.mergeValueFiles(ctx, i, o, name, names)
		ignored := errors.Is(err, fs.ErrNotExist) && helm["ignoreMissingValueFiles"] == true
		if err != nil && !ignored {
			i.note("not carried over: the values file %s: %s", withoutLogin(name), terminal.Cause(err))
		}
	}
	if values := mapAt(helm, "/valuesObject"); values != nil {
		mergeInto(i.values, asValues(values))
	} else if err := mergeText(i.values, "helm.values", []byte(object.Text(helm, "values"))); err != nil {
		return fmt.Errorf("%s: %w\n  correct it", i.Reconciler.ID, err)
	}
	for _, parameter := range object.Maps(helm, "parameters") {
		if err := i.setParameter(parameter); err != nil {
			return err
		}
	}
	for _, parameter := range object.Maps(helm, "fileParameters") {
		name := object.Text(parameter, "name")
		var data []byte
		files, file, err := im.argoFile(ctx, i, o, object.Text(parameter, "path"))
		if err == nil {
			data, err = fs.ReadFile(files, file)
		}
		if err != nil || strvals.ParseLiteralInto(name+"="+string(data), i.values) != nil {
			i.note("not carried over: the file parameter %s, whose file cannot be read", name)
		}
	}
	return nil
}

// mergeValueFiles merges one item of valueFiles. A pattern stands for its files in order, except those that another item
// names.
func (im *importer) mergeValueFiles(ctx context.Context, i *Imported, o *origin, item string, all []string) error {
	files, name, err := im.argoFile(ctx, i, o, item)
	if err != nil {
		return err
	}
	names := []string{name}
	if strings.ContainsAny(name, "*?[") {
		if names, err = matching(files, name); err != nil {
			return err
		}
		prefix := strings.TrimSuffix(path.Clean(item), name)
		names = slices.DeleteFunc(names, func(match string) bool {
			return slices.ContainsFunc(all, func(other string) bool { return path.Clean(other) == prefix+match })
		})
	}
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err == nil {
			err = mergeText(i.values, name, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// matching returns the files that fit a pattern, in which **/ stands for any folders, or for none.
func matching(files fs.FS, pattern string) (names []string, err error) {
	var patterns []glob.Glob
	for _, text := range []string{pattern, strings.ReplaceAll(pattern, "**/", "")} {
		compiled, err := glob.Compile(text, '/')
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, compiled)
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.ContainsFunc(patterns, func(g glob.Glob) bool { return g.Match(name) }) {
			names = append(names, name)
		}
		return err
	})
	if err == nil && len(names) == 0 {
		err = fs.ErrNotExist
	}
	return names, err
}

// withOverrides applies the files by which a chart in git overrides its Application. Argo CD's Image Updater writes them.
func (i *Imported) withOverrides(helm map[string]any, o *origin) map[string]any {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + i.Reconciler.Name + ".yaml"} {
		overrides, err := catalog.ParseValues(name, o.files[name])
		if err != nil {
			i.note("not carried over: %s, which is not a YAML map", name)
		}
		helm = merged(helm, mapAt(overrides, "/helm"))
	}
	return helm
}

// expand fills in Argo CD's variables. The parameter what describes the text, for use in a note.
func (i *Imported) expand(text, what string) string {
	return os.Expand(text, func(variable string) string {
		known, found := map[string]string{"$": "$", "ARGOCD_APP_NAME": i.Reconciler.Name, "ARGOCD_APP_NAMESPACE": i.Namespace}[variable]
		if !found && (strings.HasPrefix(variable, "ARGOCD_") || strings.HasPrefix(variable, "KUBE_")) {
			i.note("not carried over: a variable of Argo CD's in %s; set that value by hand", what)
		}
		return known
	})
}

var unescapedCommas = regexp.MustCompile(`\\,|,`)

func (i *Imported) setParameter(parameter map[string]any) error {
	name := object.Text(parameter, "name")
	value := i.expand(object.Text(parameter, "value"), "the parameter "+name)
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") { // Only braces make a list.
		value = unescapedCommas.ReplaceAllString(value, `\,`)
	}
	parse := strvals.ParseInto
	if parameter["forceString"] == true {
		parse = strvals.ParseIntoString
	}
	if parse(name+"="+value, i.values) != nil { // The parser's message could quote the value.
		return fmt.Errorf("%s: the parameter %s is not one that helm --set takes\n  correct it", i.Reconciler.ID, name)
	}
	return nil
}

// argoFile finds a file of the chart, of the chart's git repository, or of the source that $REF/ names.
func (im *importer) argoFile(ctx context.Context, i *Imported, o *origin, name string) (files fs.FS, inFiles string, err error) {
	sources := i.Reconciler.Sources()
	at := chartSourceOf(*i.Reconciler)
	ref, rest, _ := strings.Cut(name, "/")
	other := slices.IndexFunc(sources, func(s map[string]any) bool { return "$"+object.Text(s, "ref") == ref })
	if other >= 0 {
		name = rest
	}
	name = i.expand(name, "the file name "+withoutLogin(name))
	switch {
	case strings.Contains(name, "://"):
		return nil, "", errors.New("it is a URL; add its content to the entry's valuesFiles")
	case other >= 0:
		at = other
	case strings.HasPrefix(ref, "$") && !strings.Contains(ref, "ARGOCD_"):
		return nil, "", errors.New("no source has that ref")
	case fs.ValidPath(path.Clean(name)) || sources[at]["chart"] != nil:
		inChart := fstest.MapFS{}
		for name, content := range o.files {
			inChart[name] = &fstest.MapFile{Data: content}
		}
		return inChart, strings.TrimPrefix(path.Clean(name), "/"), nil
	case ref != "": // A leading slash stands for the repository's top.
		name = path.Join(object.Text(sources[at], "path"), name)
	}
	address := object.Text(sources[at], "repoURL")
	if !remoteAddress.MatchString(address) {
		return nil, "", errors.New("its repository is no URL")
	}
	files, err = im.checkout(ctx, address, argoRevision(*i.Reconciler, at))
	return files, strings.TrimPrefix(path.Clean(name), "/"), err
}

// mergeText merges a values file into values. Its error leaves out the parser's message, which could quote a password.
func mergeText(values api.Values, name string, data []byte) error {
	layer, err := catalog.ParseValues(name, data)
	if err != nil {
		return fmt.Errorf("%s is not a YAML map", name)
	}
	if layer["sops"] != nil {
		return errors.New("SOPS has encrypted it; copy it, and list it in the entry's valuesFiles")
	}
	mergeInto(values, layer)
	return nil
}

var loginOrQuery = regexp.MustCompile(`(://)[^/]*@|\?.*`)

func withoutLogin(address string) string { return loginOrQuery.ReplaceAllString(address, "$1") }
