package upstream

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// carrier brings what the user wrote for the previous release into a draft.
type carrier struct {
	*Draft
	repository *tree.Tree
	previous   *catalog.Release
	version    version.Version
	rules      *releaseFile
	// origin is the previous release's. It is zero if that was made by hand.
	origin Origin
	// droppedJobs are the Job files of the actions that were dropped.
	droppedJobs []string
}

func (d *Draft) carryForward(repository fs.FS, previous *catalog.Release, v version.Version) error {
	entries, err := fs.ReadDir(repository, previous.Dir)
	if err != nil {
		return err
	}
	c := carrier{
		Draft: d, repository: tree.New(repository), previous: previous, version: v,
		origin: readOrigin(repository, previous.Dir),
	}
	if c.rules, err = readReleaseFile(c.repository, previous.Dir, entries); err != nil {
		return err
	}
	d.Previous = previous.Version.String()
	d.Dropped, c.droppedJobs = c.rules.dropOneTime()
	product := previous.Product
	if rule := product.DefaultUpgradeFrom(v); rule != "" && rule != product.DefaultUpgradeFrom(previous.Version) {
		if c.rules.remove(c.rules.root, "upgradeFrom") {
			d.Dropped = append(d.Dropped, "upgradeFrom, which would hide what product.yaml has for this version")
		}
	}
	for _, name := range slices.Concat(c.fitComponents(), c.ownKustomizations(), c.jobs(), c.ownSchema()) {
		if err := c.carry(name); err != nil {
			return err
		}
	}
	if err := c.carryRules(); err != nil {
		return err
	}
	c.reportLeftBehind(entries)
	return nil
}

func (c *carrier) old(name string) string { return path.Join(c.previous.Dir, name) }

// wasUpstream reports whether a file of the previous release came from its source. It is false for all files of a
// release that was made by hand.
func (c *carrier) wasUpstream(name string) bool {
	return slices.Contains(c.origin.Entries, topName(name))
}

// carry copies a file or folder of the previous release, unless the source has one of the same name.
func (c *carrier) carry(name string) error {
	name = path.Clean(name)
	if !fs.ValidPath(name) || c.has(name) || !c.repository.Has(c.old(name)) {
		return nil
	}
	info, err := c.repository.Stat(c.old(name))
	if err != nil {
		return err
	}
	rename := func(name string) string { return strings.TrimPrefix(name, c.previous.Dir+"/") }
	names := []string{c.old(name)}
	if info.IsDir() {
		if names, err = listFiles(c.repository, c.old(name)); err != nil {
			return err
		}
		// With no action to name it, a Job would be applied as a manifest.
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(c.droppedJobs, rename(name)) })
	}
	c.Carried = append(c.Carried, name)
	return c.copy(c.repository, names, rename)
}

// jobs lists the files of the actions that remain, including the actions of product.yaml.
func (c *carrier) jobs() []string {
	isDropped := func(a api.Action) bool { return a.From != "" && slices.Contains(c.Dropped, droppedAction(a.Name)) }
	remaining := func(actions []api.Action) []api.Action { return slices.DeleteFunc(slices.Clone(actions), isDropped) }
	actions := remaining(c.previous.Spec.Actions)
	for _, component := range c.previous.Spec.Components {
		actions = append(actions, api.Action{Rollout: component.Rollout})
	}
	for i, a := range actions {
		if a.Rollout != nil {
			actions[i].Rollout = &api.Rollout{BeforeEach: remaining(a.Rollout.BeforeEach), AfterEach: remaining(a.Rollout.AfterEach)}
		}
	}
	return catalog.FilesOf(actions)
}

// ownSchema returns the name of the values schema, if that is the user's own file. A chart's schema belongs to the
// chart's makers, and is left out.
func (c *carrier) ownSchema() []string {
	if c.wasUpstream(schema.File) || chart.Is(c.repository, c.previous.Dir) || c.has(chartFile) {
		return nil
	}
	return []string{schema.File}
}

func (c *carrier) carryRules() error {
	content, err := c.rules.encode()
	if err != nil || len(content) == 0 {
		return err
	}
	c.Carried = slices.Insert(c.Carried, 0, "release.yaml")
	for _, field := range []string{"upgradeFrom", "downgradeTo", "requires", "notes"} {
		if yamlfile.Field(c.rules.root, field) != nil {
			c.note("Check %s in release.yaml: it was written for %s.", field, c.Previous)
		}
	}
	return c.add("release.yaml", content)
}

func (c *carrier) reportLeftBehind(entries []fs.DirEntry) {
	for _, entry := range entries {
		name := entry.Name()
		writtenByUser := c.origin.Entries != nil && !c.wasUpstream(name)
		isReported := slices.ContainsFunc(c.Dropped, func(text string) bool { return strings.HasPrefix(text, name+",") })
		if writtenByUser && !c.has(name) && !isReleaseFile(name) && !strings.HasPrefix(name, ".") && !isReported {
			c.Dropped = append(c.Dropped, name+", which release.yaml does not name")
		}
	}
}
