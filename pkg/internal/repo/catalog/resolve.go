package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const latest = "latest"

// Release returns the release of a version. It returns nil if the catalog lacks that version, unless anyVersion makes a
// release for it.
func (p *Product) Release(v version.Version) *Release {
	i, found := slices.BinarySearchFunc(p.Releases, v, func(r *Release, v version.Version) int { return r.Version.Compare(v) })
	switch {
	case found:
		return p.Releases[i]
	case p.AnyVersion && !v.IsZero():
		implied, _ := p.imply(v) // Resolve reports a fault.
		return implied
	}
	return nil
}

// Resolve reads want as a release; else as a channel; else as "latest" or a range. The last two mean the highest
// matching release that is not withdrawn, and is not a prerelease unless the range asks for it. The result floating is
// false only when want itself names the release.
func (p *Product) Resolve(want string) (r *Release, floating bool, err error) {
	if r := p.named(want); r != nil {
		return r, false, nil
	}
	if v, err := version.Parse(want); err == nil && p.AnyVersion {
		_, err = p.imply(v)
		return nil, false, err
	}
	subject := quote(want)
	if target, isChannel := p.channels[want]; isChannel {
		if r := p.named(target); r != nil {
			return r, true, nil
		}
		subject = fmt.Sprintf("%s, which is the channel %s", quote(target), want)
		want = target
	}
	var wanted version.Range
	if want != latest {
		if wanted, err = version.ParseRange(want); err != nil {
			return nil, false, Error{
				Message: fmt.Sprintf("%s is no release, channel or range of %s", subject, p.Name),
				Remedy:  Suggest(want, p.choices()),
			}
		}
	}
	for _, r := range slices.Backward(p.Releases) {
		if r.Spec.Withdrawn == "" && wanted.AsksFor(r.Version) {
			return r, true, nil
		}
	}
	return nil, false, Error{Message: fmt.Sprintf("%s has no release for %s", p.Name, subject), Remedy: p.alternatives(wanted)}
}

func (p *Product) named(text string) *Release {
	v, err := version.Parse(text)
	if err != nil {
		return nil
	}
	return p.Release(v)
}

// alternatives returns the remedy for a range that offers no release.
func (p *Product) alternatives(wanted version.Range) string {
	var all []string
	for _, r := range slices.Backward(p.Releases) {
		switch {
		case !wanted.Contains(r.Version):
			all = append(all, r.Version.String())
		case r.Spec.Withdrawn != "":
			return fmt.Sprintf("%s is withdrawn: %s; "+
				"add a release, or choose another version", r.Version, strings.TrimSpace(r.Spec.Withdrawn))
		default:
			return fmt.Sprintf("%s is a prerelease; name it in full to use it", r.Version)
		}
	}
	remedy := fmt.Sprintf("add a folder %s/%s/VERSION", releasesDir, p.Name)
	if len(all) > 0 {
		remedy += ", or choose from " + list(all)
	}
	if len(p.Releases) > 0 && wanted.Below(p.Releases[len(p.Releases)-1].Version) {
		remedy += "; if the release was removed, as by update --prune, restore its folder from git"
	}
	return remedy
}

// Channels returns the names of the product's channels, in order.
func (p *Product) Channels() []string { return slices.Sorted(maps.Keys(p.channels)) }

// choices lists what a version may name: channels, latest, and the releases from the highest down.
func (p *Product) choices() []string {
	names := append(p.Channels(), latest)
	for _, r := range slices.Backward(p.Releases) {
		names = append(names, r.Version.String())
	}
	return names
}
