package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// unmatched reports a name that matches nothing. It is only a warning, as it may be for another hop, or a release to come.
func (l *linter) unmatched(at catalog.Place, remedy, format string, args ...any) {
	l.add(Warning, "unmatched", at, catalog.OneLine(fmt.Sprintf(format, args...)), remedy)
}

func item(entry *catalog.Entry, field string, i int) catalog.Place {
	return entry.Place(field + "." + strconv.Itoa(i))
}

func isVersion(text string) bool {
	_, err := version.Parse(text)
	return err == nil
}

func (l *linter) checkChannels(product *catalog.Product) {
	for _, channel := range product.Channels() {
		_, _, err := product.Resolve(channel)
		l.addError(Warning, "unmatched", product.Place("channels."+channel), err)
	}
}

func (l *linter) checkRequired(release *catalog.Release) {
	for _, name := range slices.Sorted(maps.Keys(release.Spec.Requires.Products)) {
		if !slices.Contains(l.known, name) && !l.installations[name] {
			l.unmatched(release.Place("requires.products."+name), catalog.Suggest(name, l.known),
				"the catalog has no product %s, which requires names", name)
		}
	}
}

// checkApproved checks an entry's approvals. It skips an approval whose release has left the catalog.
func (l *linter) checkApproved(entry *catalog.Entry, product *catalog.Product) {
	for i, id := range entry.Spec.Approved {
		v := approval.Line(id).Version()
		name := approval.Line(id).Name()
		if name == approval.OutsideWindow {
			l.add(Warning, "outside-window", item(entry, "approved", i),
				id+" lets the change that it was committed with pass windows and freezes", "remove it once the change is done")
		} else if release := product.Release(v); release != nil {
			if known := approvalsOf(entry.Extend(release)); !slices.Contains(known, name) {
				l.unmatched(item(entry, "approved", i), catalog.Suggest(name, known), "%s has no approval %s", v, name)
			}
		}
	}
}

func approvalsOf(release *catalog.Release) []string {
	names := slices.Clone(approval.InGit)
	eachAction(release, func(a api.Action, _ catalog.Place) {
		if a.Approval != "" {
			names = append(names, a.Name)
		}
	})
	return names
}

// checkUnits checks the units under defer and hold. It skips a product in which an action has a rollout, as only the
// cluster knows those units.
func (l *linter) checkUnits(entry *catalog.Entry, product *catalog.Product, rendered *render.Release) {
	if slices.ContainsFunc(product.Releases, func(r *catalog.Release) bool {
		return slices.ContainsFunc(r.Spec.Actions, func(a api.Action) bool { return a.Rollout != nil })
	}) {
		return
	}
	var units []string
	for _, component := range rendered.Components {
		for _, o := range component.Objects {
			if component.Rollout != nil {
				units = append(units, o.ID.Name)
			}
		}
	}
	l.checkListedUnits(entry, "defer", entry.Spec.Defer, units)
	l.checkListedUnits(entry, "hold", entry.Spec.Hold, units)
}

func (l *linter) checkListedUnits(entry *catalog.Entry, field string, listed, units []string) {
	for i, unit := range listed {
		if slices.Contains(units, path.Base(unit)) {
			continue
		}
		remedy := "give its component a rollout, or remove it"
		if len(units) > 0 {
			remedy = catalog.Suggest(path.Base(unit), units)
		}
		l.unmatched(item(entry, field, i), remedy, "%s names %s, which is no unit of the target", field, unit)
	}
}

// checkOverlay looks at objects to which the entry's images and patches have been applied.
func (l *linter) checkOverlay(entry *catalog.Entry, rendered *render.Release) {
	objects := slices.Concat(rendered.Objects(), rendered.Hooks())
	var kinds []string
	for _, o := range objects {
		kinds = append(kinds, o.ID.Kind)
	}
	for i, patch := range entry.Spec.Patches {
		if patch.Target == nil {
			continue
		}
		if meant := catalog.NearMiss(patch.Target.Kind, kinds); meant != "" {
			l.unmatched(item(entry, "patches", i), "did you mean "+meant+"?", "the target has no %s to patch", patch.Target.Kind)
		}
	}
	for i, image := range entry.Spec.Images {
		has := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(cmp.Or(image.NewName, image.Name))) }
		inJob := func(text string) bool { return strings.Contains(text, image.Name) }
		if !slices.ContainsFunc(objects, has) && !slices.ContainsFunc(slices.Collect(maps.Values(rendered.Jobs)), inJob) {
			l.unmatched(item(entry, "images", i), "write the name as hopwise render shows it, without its tag",
				"the target has no image %s", image.Name)
		}
	}
}
