package update

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// Options say how far to go.
type Options struct {
	// To is a version or range, for one product. Default: the newest.
	To string
	// Bump is a stream or cluster file, by its path in the repository, whose versions are set. It may be empty.
	Bump string
	// KeepMine goes on where an edit of the user's conflicts with a newer rule that guards a path.
	KeepMine bool
	// Prune, if set, reads the clusters' reports, so that the releases that none of them needs are removed.
	Prune *fleet.Reader
}

// Change is what was done for one product.
type Change struct {
	Name string `json:"name"`
	// Version is the version that the product was updated to.
	Version string            `json:"version"`
	Added   []upstream.Result `json:"added"`
	Paths   []Path            `json:"paths"`
	// Bumped has the installations whose version was set, in File.
	Bumped   []string `json:"bumped,omitempty"`
	File     string   `json:"file,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Withdrawn has the withdrawn releases that clusters asked for before the update.
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
	// Rules says what was merged from the product's recipe or catalog.
	Rules rulemerge.Result `json:"rules,omitzero"`
	// Pruned has the versions that were removed.
	Pruned []string `json:"pruned,omitempty"`

	drafts []*upstream.Draft
	// isNotFollowed is set for a product that has no upstream.
	isNotFollowed bool
}

// Path is the path from one version that clusters ask for.
type Path struct {
	From string    `json:"from"`
	Hops []PathHop `json:"hops"`
}

// PathHop is one hop of a path.
type PathHop struct {
	Version string `json:"version"`
	Reason  string `json:"reason"`
	Notes   string `json:"notes,omitempty"`
}

// Update brings each product's rules up to date, and adds its newest release and every release that a cluster's path to
// that needs. It writes all or nothing.
func Update(ctx context.Context, request Request, options Options) ([]Change, error) {
	surveys, err := request.surveys()
	if err != nil {
		return nil, err
	}
	file, err := readBumpFile(request.Root, options.Bump)
	if err != nil {
		return nil, err
	}
	changes, err := parallel.Map(ctx, atOnce, surveys, func(ctx context.Context, s *survey) (Change, error) {
		change, err := s.update(ctx, options)
		s.feed.Close()
		change.isNotFollowed = s.notFollowed(err) && (len(request.Products) == 0 || options.Prune != nil)
		if change.isNotFollowed {
			return change, nil
		} else if err != nil && !strings.HasPrefix(err.Error(), s.product.Name) {
			err = fmt.Errorf("%s: %w", s.product.Name, err)
		}
		return change, err
	})
	if err != nil {
		return nil, err
	}
	w := &pending{root: request.Root, edits: map[string][]byte{}}
	for i := range changes {
		if err := file.bump(&changes[i], options.To != ""); err != nil {
			return nil, err
		}
		w.drafts = append(w.drafts, changes[i].drafts...)
		maps.Copy(w.edits, changes[i].Rules.Edits)
	}
	maps.Copy(w.edits, file.edits())
	if options.Prune != nil {
		if err := w.prune(ctx, *options.Prune, changes); err != nil {
			return nil, err
		}
	}
	if err := w.write(ctx, changes); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.isNotFollowed && options.Prune == nil }), nil
}

func (s *survey) update(ctx context.Context, options Options) (Change, error) {
	change := Change{Name: s.product.Name, Added: []upstream.Result{}, Paths: []Path{}}
	if err := s.list(ctx); err != nil {
		return change, err
	}
	change.Rules = s.rules
	change.Withdrawn = s.withdrawals()
	change.Warnings = s.warnings
	err := s.rules.Refusal("keep yours with --keep-mine")
	if err == nil || options.KeepMine {
		err = s.addReleases(ctx, &change, options.To)
	}
	// The newer rules may be what closes the path, and must reach the clusters all the same.
	if _, isNoPath := errors.AsType[noPathError](err); isNoPath && len(s.rules.Taken) > 0 && options.To == "" {
		change.Warnings = append(change.Warnings, "only the rules are taken, because "+err.Error())
	} else if err != nil {
		return change, change.withWithdrawals(err)
	}
	return change, nil
}

// addReleases chooses the target, and adds to a change what the clusters' paths to it need.
func (s *survey) addReleases(ctx context.Context, change *Change, to string) error {
	if s.product.AnyVersion && len(s.offers) == 0 && to == "" { // A catalog that has only rules.
		return nil
	}
	target, err := s.choose(ctx, to)
	if err != nil {
		return err
	}
	var beyond []string
	if to == "" {
		if beyond, err = s.beyondRules(ctx); err != nil {
			return err
		}
	}
	if !s.product.Knows(target) {
		beyond = append(beyond, s.product.BeyondRules(target))
	}
	finder := &pathFinder{survey: s, target: target, rendered: map[renderKey]rendering{}}
	found, needed, err := finder.needed(ctx)
	if err != nil {
		return err
	}
	change.Version = target.String()
	change.Warnings = slices.Compact(slices.Concat(change.Warnings, beyond, found.warnings, s.changedUpstream(ctx, true)))
	for _, v := range needed {
		change.drafts = append(change.drafts, s.drafts[v])
		change.Added = append(change.Added, s.drafts[v].Result)
		if err := finder.renderError(v); err != nil {
			change.Warnings = append(change.Warnings, fmt.Sprintf("%s does not render, so its CRDs had no say in the path: %v\n"+
				"if it took too much of its source, remove it, and set paths under upstream", v, err))
		}
	}
	for _, hops := range found.hops {
		path := Path{From: hops[0].From.String()}
		for _, hop := range hops {
			path.Hops = append(path.Hops, PathHop{hop.Release.Version.String(), hop.Reason, hop.Release.Spec.Notes})
		}
		change.Paths = append(change.Paths, path)
	}
	return nil
}

// choose returns the target. A version that is named in full is taken whatever upstream.versions and minimumAge say.
// Without --to, the target is in reach.
func (s *survey) choose(ctx context.Context, to string) (version.Version, error) {
	if exact, err := version.ParseWritten(to); err == nil {
		if !s.has(exact) {
			s.files.Top[s.dir(exact)] = &fstest.MapFile{Mode: fs.ModeDir}
		}
		_, product, err := s.open()
		if err == nil && product.Release(exact).Spec.Withdrawn != "" {
			err = route.Allowed(product, version.Version{}, product.Release(exact))
		}
		return exact, err
	}
	wanted := s.inReach
	if to != "" {
		wanted = catalog.Range(to).Contains
	}
	newest, err := s.newest(ctx, wanted)
	if own := s.catalogsNewestInReach(); to == "" && own.Compare(newest) > 0 {
		newest = own
	}
	if err == nil && newest.IsZero() {
		err = noPathError{fmt.Errorf("its upstream has no release to take\n"+
			"  check --to, and upstream's versions, knownUpTo, minimumAge and ref in releases/%s/product.yaml", s.product.Name)}
	}
	return newest, err
}

// withWithdrawals puts the withdrawals before an error, so that a failed update hides none.
func (c Change) withWithdrawals(err error) error {
	for _, w := range c.Withdrawn {
		err = fmt.Errorf("%s\n%w", w, err)
	}
	return err
}
