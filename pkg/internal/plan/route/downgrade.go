package route

import (
	"fmt"
	"slices"
	"strings"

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
			return nil, refuseDowngrade(req, allowed, cause)
		}
		starts = append(starts, r.Version)
	}
	installed := req.Recorded
	if release := req.Product.Release(req.From); release != nil {
		installed = release.Spec
	}
	installed.DowngradeTo = allowed
	if cause := barsWayBack(req.From, installed, starts); cause != "" {
		return nil, refuseDowngrade(req, allowed, cause)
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

// refuseDowngrade is NoDowngrade, and also names any way down in several commits. The installed release has the downgradeTo
// allowed.
func refuseDowngrade(req Request, allowed, cause string) error {
	why := refusalOfDowngrade(req.Product, req.From, req.To.Version, cause)
	if way := wayDown(req, allowed); len(way) > 0 {
		why.Remedy = fmt.Sprintf("go back with one commit for each hop, and let each finish: %s; or %s",
			strings.Join(way, ", then "), why.Remedy)
	}
	return why
}

// wayDown returns the versions of the fewest downgrades that reach the target, where a downgradeTo covers each. It returns
// nil if there is no such way.
func wayDown(req Request, allowed string) []string {
	// reaching has the releases from which the target can be reached, and ways has the way down through each.
	reaching := []version.Version{req.To.Version}
	ways := map[version.Version][]string{req.To.Version: {req.To.Version.String()}}
	shortest := func(downgradeTo string) (best []string) {
		for _, v := range slices.Backward(reaching) {
			if catalog.AllowsDowngrade(downgradeTo, v) && (best == nil || len(ways[v]) < len(best)) {
				best = ways[v]
			}
		}
		return best
	}
	for _, r := range between(req.Product, req.To.Version, req.From) {
		isUsable := r.Spec.Withdrawn == "" && !r.Version.IsPrerelease()
		if rest := shortest(r.Spec.DowngradeTo); isUsable && rest != nil {
			reaching = append(reaching, r.Version)
			ways[r.Version] = append([]string{r.Version.String()}, rest...)
		}
	}
	return shortest(allowed)
}

// NoDowngrade returns the refusal of a downgrade that no approval allows.
func NoDowngrade(product *catalog.Product, from, to version.Version, cause string) error {
	return refusalOfDowngrade(product, from, to, cause)
}

func refusalOfDowngrade(product *catalog.Product, from, to version.Version, cause string) Refusal {
	remedy := fmt.Sprintf("go forward to a release with the fix, or, if %s can read what %s wrote, ", to, from)
	if installed := product.Release(from); installed != nil {
		remedy += fmt.Sprintf("put it in downgradeTo (%s)", installed.Place("downgradeTo"))
	} else {
		remedy += fmt.Sprintf("restore the folder of %s and put it in downgradeTo", from)
	}
	return Refusal{
		Cause:  fmt.Sprintf("%s: no downgrade from %s to %s\n  %s", product.Name, from, to, catalog.OneLine(cause)),
		Remedy: remedy,
	}
}
