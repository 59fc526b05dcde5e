package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/recipe"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

const (
	giveSource = "give --source the chart's folder, archive, chart repository or oci:// address"
	fromRecord = "Helm's record"
)

// findChart takes the chart from the catalog, else from Helm's record, else from its source.
func (im *importer) findChart(ctx context.Context, i *Imported, o *origin) (err error) {
	runs := running{name: i.Chart, version: i.Version}
	if r := i.running(); r != nil {
		runs.content = r.Chart
		runs.given = r.Config
		runs.ownValues = len(o.valuesFiles) == 0 && !r.lacksSubcharts()
		if r.latest == "failed" {
			i.note("Helm's last operation failed; this is revision %d, and some objects may be those of another", r.Version)
		}
	}
	var draft *upstream.Draft
	if o.needsFiles || runs.name == "" || runs.version == "" || im.Source != "" {
		if draft, err = o.fetch(ctx, &runs); err != nil {
			return err
		}
	}
	if reused, err := im.reuse(i, runs); reused || err != nil {
		return err
	}
	switch {
	case draft != nil:
	case runs.ownValues:
		draft, err = i.record.draft()
	default:
		draft, err = o.fetch(ctx, &runs)
	}
	if err != nil {
		return err
	}
	if err := im.place(i, draft, o); err != nil {
		return err
	}
	return im.keepBuildSuffix(i, runs.version)
}

// fetch downloads the chart, and refuses it if it is not the chart that runs. It fills in what was not yet known about
// the running chart.
func (o *origin) fetch(ctx context.Context, runs *running) (*upstream.Draft, error) {
	if o.request.Source == "" && runs.content != nil && !o.needsFiles {
		return nil, fmt.Errorf("its chart has subcharts, which Helm's record lacks, and %s\n  %s", o.missing, giveSource)
	} else if o.request.Source == "" {
		return nil, fmt.Errorf("its chart cannot be fetched: %s\n  %s", o.missing, giveSource)
	}
	needsVersion := o.request.Chart != "" || strings.HasPrefix(o.request.Source, "oci://")
	if needsVersion && o.request.Version == "" && o.request.Ref == "" {
		return nil, errors.New("nothing says which version of the chart runs\n  give it with --version")
	}
	draft, err := upstream.Download(ctx, o.request)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // The error's remedy names the flags of hopwise add.
		return nil, fmt.Errorf("fetching its chart: %s\n  %s; no login is taken from the cluster", cause, giveSource)
	}
	o.files = draft.SourceFiles()
	files := fstest.MapFS{}
	for name, content := range o.files {
		files[path.Join("chart", name)] = &fstest.MapFile{Data: content}
	}
	fetched, err := loadChart(files, "chart")
	if err != nil {
		return nil, fmt.Errorf("%s is no chart: %w\n  %s", draft.Origin.Source, err, giveSource)
	}
	if difference := runs.differenceFrom(fetched); difference != "" {
		return nil, fmt.Errorf("%s is not the chart that runs: %s\n  %s", draft.Origin.Source, difference, giveSource)
	}
	if runs.content == nil {
		*runs = running{name: fetched.Name(), version: fetched.Metadata.Version, content: fetched, ownValues: true}
	}
	return draft, nil
}

func (im *importer) place(i *Imported, draft *upstream.Draft, o *origin) error {
	_, err := fs.Stat(im.files, path.Join("releases", i.product))
	if errors.Is(err, fs.ErrNotExist) && o.files == nil {
		if err := im.addUpstream(i, o.request); err != nil {
			return err
		}
	}
	if err := draft.Place(im.files, i.product, i.version); err != nil {
		return err
	}
	for name, content := range draft.Content() {
		im.files.Put(name, content)
	}
	i.draft = draft
	i.Dir = draft.Dir
	i.Origin = draft.Origin.Source
	i.Notes = append(i.Notes, draft.Notes...)
	return nil
}

// addUpstream lets outdated and update follow the source that Flux names, though the chart was not fetched from there.
func (im *importer) addUpstream(i *Imported, r upstream.Request) error {
	// An @ starts a digest or ends a login, and a query often holds a token.
	if r.Source == "" || len(r.Paths) > 0 || strings.ContainsAny(r.Source, "@?") {
		return nil
	}
	source := api.UpstreamSource{URL: r.Source, Chart: r.Chart, PlainHTTP: r.PlainHTTP}
	source.AppVersion = recipe.GoesByAppVersion(i.Chart) && i.version.String() != i.Version
	content, err := edit.YAML(api.Product{Upstream: &api.Upstream{Sources: []api.UpstreamSource{source}}})
	im.put(path.Join("releases", i.product, "product.yaml"), content)
	return err
}

func (im *importer) put(name string, content []byte) {
	im.edits[name] = content
	im.files.Put(name, content)
}

// lacksSubcharts reports whether the chart has subcharts, which Helm's record never includes. It also finds the
// subcharts that Chart.yaml does not list, by the objects that they rendered.
func (r *record) lacksSubcharts() bool {
	inSubchart := r.Chart.Name() + "/charts/"
	for _, hook := range r.Hooks {
		if hook != nil && strings.HasPrefix(hook.Path, inSubchart) {
			return true
		}
	}
	locksSubcharts := r.Chart.Lock != nil && len(r.Chart.Lock.Dependencies) > 0
	return len(r.Chart.Metadata.Dependencies) > 0 || locksSubcharts ||
		strings.Contains(r.Manifest, "# Source: "+inSubchart)
}

// draft makes a draft from the recorded chart. Its values.yaml has no comments, as Helm does not record them.
func (r *record) draft() (*upstream.Draft, error) {
	files := filesOf(r.Chart)
	var metadataErr, valuesErr error
	files["Chart.yaml"], metadataErr = edit.YAML(r.Chart.Metadata)
	if len(r.Chart.Values) > 0 {
		files["values.yaml"], valuesErr = edit.YAML(r.Chart.Values)
	}
	if len(r.Chart.Schema) > 0 {
		files["values.schema.json"] = r.Chart.Schema
	}
	if err := errors.Join(metadataErr, valuesErr); err != nil {
		return nil, err
	}
	return upstream.FromFiles(fromRecord, files)
}

// keepBuildSuffix gives a fetched chart the version that runs, if Flux has added a digest or a commit to that. Charts put
// their version in labels, so without it the pods would restart.
func (im *importer) keepBuildSuffix(i *Imported, runningVersion string) error {
	const file = "Chart.yaml"
	metadata, _ := catalog.ParseValues(file, i.draft.SourceFiles()[file]) // The chart has been loaded.
	if metadata == nil || metadata["version"] == runningVersion || !strings.Contains(runningVersion, "+") {
		return nil
	}
	metadata["version"] = runningVersion
	text, err := edit.YAML(metadata)
	if err != nil {
		return err
	}
	i.note("its %s has the version %s, as under Flux, so that no label changes", file, runningVersion)
	im.files.Put(path.Join(i.Dir, file), text)
	return i.draft.Replace(file, text)
}
