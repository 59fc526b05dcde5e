package promote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/lint"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// refusals has the moves that must not be made, with the reason for each.
type refusals map[*move]*obstacle

// gate tries moves together, as the review and lint would see their commit.
type gate struct {
	*stream
	// known has the faults that some clusters have without any move. They are looked for only if needed.
	known memo.Table[string, []fault]
}

// fault is a reason for the review or lint to refuse a commit. The installation is "" if it is not known.
type fault struct {
	installation, text string
	isOfRequires       bool
}

// try returns the edits for some moves, or else the moves that are refused.
func (g *gate) try(ctx context.Context, moves []*move) (map[string][]byte, refusals, error) {
	if len(moves) == 0 {
		return nil, nil, nil
	}
	if refused := g.awaitRequired(moves); len(refused) > 0 {
		return nil, refused, nil
	}
	edits, err := g.edit(moves)
	if err != nil {
		return nil, g.blameEdits(moves, err), nil
	}
	edited := withEdits(g.index, edits)
	refused := refusals{}
	for _, m := range moves {
		if why := cmp.Or(m.checkEdited(m.laterAt(edited)), m.setBackLater(m.laterAt(edited))); why != nil {
			refused[m] = why
		}
	}
	if len(refused) == 0 {
		refused, err = g.blameFaults(ctx, moves, edited)
	}
	return edits, refused, err
}

// awaitRequired refuses each move that requires a higher version of another product than the stream would have. That comes
// before the review, which would refuse both products, though a lower move of this one may fit.
func (g *gate) awaitRequired(moves []*move) refusals {
	versions := map[string]version.Version{}
	for _, entry := range g.own.Entries {
		versions[entry.Name] = versionOf(carry.Side{Entry: entry})
	}
	for _, m := range moves {
		versions[m.named.Name] = m.release.Version
	}
	refused := refusals{}
	for _, m := range moves {
		required := m.release.Spec.Requires.Products
		for _, name := range slices.Sorted(maps.Keys(required)) {
			if at := versions[name]; !at.IsZero() && catalog.Range(required[name]).Above(at) {
				refused[m] = waits("%s requires %s %s, and the two move together", m.release.Version, name, required[name])
			}
		}
	}
	return refused
}

// blameFaults refuses the moves that the review or lint would refuse. For a fault in another product, or one that names no
// product, it tries each move alone.
func (g *gate) blameFaults(ctx context.Context, moves []*move, edited *content.Index) (refusals, error) {
	clusters := g.distinctClusters(moves)
	faults, err := g.newFaults(ctx, edited, clusters)
	if err != nil || len(faults) == 0 {
		return nil, err
	}
	refused := refusals{}
	for _, f := range slices.Backward(faults) {
		if at := slices.IndexFunc(moves, func(m *move) bool { return m.named.Name == f.installation }); at >= 0 {
			refused[moves[at]] = f.refuses(moves[at])
		}
	}
	for i := 0; len(refused) == 0 && len(moves) > 1 && i < len(moves); i++ {
		edits, editErr := g.edit(moves[i : i+1])
		if editErr != nil {
			continue // It shares an anchor with another move.
		}
		alone, err := g.newFaults(ctx, withEdits(g.index, edits), clusters)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(alone, func(f fault) bool { return slices.Contains(faults, f) }); at >= 0 {
			refused[moves[i]] = alone[at].refuses(moves[i])
		}
	}
	if len(refused) == 0 {
		refused[moves[0]] = faults[0].refuses(moves[0])
	}
	return refused, nil
}

func (f fault) refuses(m *move) *obstacle {
	why := &obstacle{Failed, fmt.Sprintf("%s would be refused: %s", m, f.text)}
	if f.isOfRequires {
		why.state = Waiting
	}
	return why
}

// newFaults returns the faults of some clusters that an edit has brought.
func (g *gate) newFaults(ctx context.Context, edited *content.Index, clusters []string) ([]fault, error) {
	faults, err := g.faults(ctx, edited, clusters)
	if err != nil || len(faults) == 0 {
		return nil, err
	}
	known, err := g.known.Get(strings.Join(clusters, "\n"), func() ([]fault, error) { return g.faults(ctx, g.index, clusters) })
	return slices.DeleteFunc(faults, func(f fault) bool { return slices.Contains(known, f) }), err
}

func (g *gate) faults(ctx context.Context, edited *content.Index, clusters []string) (faults []fault, err error) {
	if len(clusters) == 0 {
		return nil, nil
	}
	reviewed, err := review.Compare(ctx, review.Request{Base: g.index.Files(), Head: edited.Files(), Clusters: clusters, Now: g.Now})
	if err != nil {
		return nil, err
	}
	for _, group := range reviewed.Groups {
		for _, h := range group.Hazards {
			if h.Refused {
				faults = append(faults, fault{installation: group.Name, text: h.Message, isOfRequires: h.Kind == hazard.Requires})
			}
		}
	}
	linted, err := lint.Run(ctx, lint.Request{Files: edited.Files(), Clusters: clusters})
	if err != nil {
		return nil, err
	}
	for _, f := range linted.Findings {
		if f.Severity == lint.Error {
			faults = append(faults, fault{text: f.File + ": " + f.Message + "\n" + f.Remedy, isOfRequires: f.Check == "requires"})
		}
	}
	return faults, nil
}

// distinctClusters returns one later cluster of each kind that some moves could be refused on. Most clusters of a fleet
// differ only in their names and labels, which few templates read.
func (g *gate) distinctClusters(moves []*move) (names []string) {
	releasesSeeCluster := slices.ContainsFunc(moves, (*move).seesCluster)
	var ofEntry memo.Table[catalog.Origin, string]
	seen := map[string]bool{}
	for _, c := range g.laterClusters {
		parts := []any{c.KubernetesVersion, c.APIVersions, c.Vars, c.Mirrors, c.Decryption, c.Prometheus != nil}
		seesCluster := releasesSeeCluster
		for _, entry := range c.Entries {
			own := g.index.Entry(entry)
			digest, _ := ofEntry.Get(entry.Origin(), func() (string, error) { return object.DigestOf([]any{entry.Spec, own.Digest}), nil })
			parts = append(parts, entry.Name, digest)
			seesCluster = seesCluster || own.SeesCluster
		}
		if kind := object.DigestOf(parts); seesCluster || !seen[kind] {
			seen[kind] = true
			names = append(names, c.Name)
		}
	}
	return names
}

func (m *move) seesCluster() bool {
	sees := func(hop route.Move) bool { return m.index.Release(hop.Release).SeesCluster }
	return m.source.Content().SeesCluster || m.index.Release(m.release).SeesCluster || slices.ContainsFunc(m.path(), sees)
}
