package route

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// downgrade returns the one move down. Where no downgradeTo covers it, it needs an approval, and is refused if a release
// on the way says that there is no way back, or may have migrated the data.
func downgrade(req Request) ([]Move, error) {
	to := req.To.Version
	allowed := req.Product.DowngradeTo(req.From, req.Recorded.DowngradeTo)
	if catalog.AllowsDowngrade(allowed, to) {
		reason := fmt.Sprintf("a downgrade, which %s allows to %s", req.From, catalog.Range(allowed))
		return []Move{{From: req.From, Release: req.To, Reason: reason}}, nil
	}
	starts := []version.Version{to}
	for _, r := range between(req.Product, to, req.From) {
		if cause := barsWayBack(r.Version, r.Spec, starts); cause != "" {
			return nil, NoDowngrade(req.Product, req.From, to, cause)
		}
		starts = append(starts, r.Version)
	}
	installed := req.Recorded
	if release := req.Product.Release(req.From); release != nil {
		installed = release.Spec
	}
	installed.DowngradeTo = allowed
	if cause := barsWayBack(req.From, installed, starts); cause != "" {
		return nil, NoDowngrade(req.Product, req.From, to, cause)
	}
	return []Move{{From: req.From, Release: req.To, Reason: "a downgrade that no downgradeTo covers, which needs an approval", NeedsApproval: true}}, nil
}

// barsWayBack says why nothing may go back from a release to the first of starts, or returns "". An upgrade may have come
// to the release from any of starts.
func barsWayBack(v version.Version, release api.Release, starts []version.Version) string {
	if release.DowngradeTo == catalog.NoDowngrade {
		return v.String() + " allows no downgrade, as it has downgradeTo: none"
	}
	if catalog.AllowsDowngrade(release.DowngradeTo, starts[0]) {
		return ""
	}
	var actions []api.Action
	addRollout := func(rollout *api.Rollout) {
		if rollout != nil {
			actions = slices.Concat(actions, rollout.BeforeEach, rollout.AfterEach)
		}
	}
	for _, a := range release.Actions {
		if slices.ContainsFunc(starts, func(from version.Version) bool { return catalog.RunsOn(a, catalog.Upgrade, from) }) {
			actions = append(actions, a)
			addRollout(a.Rollout)
		}
	}
	for _, c := range release.Components {
		addRollout(c.Rollout)
	}
	if at := slices.IndexFunc(actions, catalog.Migrates); at >= 0 {
		return fmt.Sprintf("%s has the action %s, and no downgradeTo that covers %s", v, actions[at].Name, starts[0])
	}
	return ""
}

// NoDowngrade returns the refusal of a downgrade that no approval allows.
func NoDowngrade(product *catalog.Product, from, to version.Version, cause string) error {
	remedy := fmt.Sprintf("go forward to a release with the fix, or, if %s can read what %s wrote, ", to, from)
	if installed := product.Release(from); installed != nil {
		remedy += fmt.Sprintf("put it in downgradeTo (%s)", installed.Place("downgradeTo"))
	} else {
		remedy += fmt.Sprintf("restore the folder of %s and put it in downgradeTo", from)
	}
	return refusal{cause: cause, remedy: remedy}.err(fmt.Sprintf("%s: no downgrade from %s to %s", product.Name, from, to))
}
