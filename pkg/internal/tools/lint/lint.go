// Package lint finds the faults of a repository that show without a cluster. It is pure.
package lint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// Severity says whether a finding fails the lint.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault.
type Finding struct {
	Severity Severity `json:"severity"`
	// Check names the test that found it.
	Check   string `json:"check"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Report has all the findings, sorted by file and line.
type Report struct {
	Findings []Finding `json:"findings"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Releases int       `json:"releases"`
	Clusters int       `json:"clusters"`
}

// Request says what to check.
type Request struct {
	Files fs.FS
	// Cluster and Products, where set, narrow the check.
	Cluster  string
	Products []string
	// Clusters, unless nil, has the full names of the only clusters to check. Releases are then checked only as they run there.
	Clusters []string
}

type linter struct {
	Request
	repository *catalog.Repository
	cache      offline.Cache
	report     Report
	seen       map[Finding]bool
	// checkedHops has the kinds of entries whose hops have been checked.
	checkedHops map[string]bool
	// known has all the catalog's products, however the check is narrowed.
	known []string
	// users has, for each product, the entries whose values can be used to render its releases.
	users map[string][]user
	// installations has the name of each entry of the clusters that have been checked.
	installations map[string]bool
}

type user struct {
	cluster *catalog.Cluster
	entry   *catalog.Entry
}

// Run checks every cluster and every release.
func Run(ctx context.Context, request Request) (*Report, error) {
	l := &linter{
		Request: request, repository: offline.Open(request.Files),
		seen: map[Finding]bool{}, checkedHops: map[string]bool{}, users: map[string][]user{}, installations: map[string]bool{},
	}
	products, productsErr := l.repository.ProductNames()
	clusters, clustersErr := l.repository.ClusterNames()
	if err := errors.Join(productsErr, clustersErr); err != nil {
		return nil, err
	}
	if len(products)+len(clusters) == 0 {
		return nil, errors.New("there is nothing in releases/ or clusters/\n" +
			"  name their folder with --repo or --path, or start with: hopwise init")
	}
	l.known = products
	if l.Clusters != nil {
		clusters = l.Clusters
		products = nil
	} else if l.Cluster == "" && len(l.Products) == 0 {
		l.checkLayout()
		l.checkPromotions(clusters)
	}
	if l.Cluster != "" {
		clusters = []string{l.Cluster}
	}
	if len(l.Products) > 0 {
		products = l.productsNamed(clusters)
		l.Products = products
	}
	for _, name := range clusters {
		l.checkCluster(ctx, name)
	}
	for _, name := range products {
		l.checkProduct(ctx, name)
	}
	l.report.Clusters = len(clusters)
	l.report.Findings = append([]Finding{}, l.report.Findings...)
	slices.SortStableFunc(l.report.Findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return &l.report, ctx.Err()
}

// productsNamed returns the requested products. An installation's name stands for its product, as in the other
// commands.
func (l *linter) productsNamed(clusters []string) []string {
	names := slices.Clone(l.Products)
	for _, name := range clusters {
		cluster, err := l.repository.Cluster(name)
		if err != nil {
			continue // checkCluster reports it.
		}
		for _, entry := range cluster.Entries {
			if i := slices.Index(names, entry.Name); i >= 0 && !slices.Contains(l.known, entry.Name) {
				names[i] = entry.Spec.Product
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *linter) add(severity Severity, check string, place catalog.Place, message, remedy string) {
	f := Finding{severity, check, place.File, place.Line, message, remedy}
	if l.seen[f] {
		return
	}
	l.seen[f] = true
	l.report.Findings = append(l.report.Findings, f)
	if severity == Error {
		l.report.Errors++
	} else {
		l.report.Warnings++
	}
}

// addError adds a finding for each fault in err. A fault that has no place of its own is reported at place.
func (l *linter) addError(severity Severity, check string, place catalog.Place, err error) {
	for _, fault := range faults(err) {
		l.add(severity, check, cmp.Or(fault.Place, place), fault.Message, fault.Remedy)
	}
}

// faults converts an error to a list of faults. If a plain error has several lines, the last line is the remedy.
func faults(err error) catalog.Errors {
	if list, ok := errors.AsType[catalog.Errors](err); ok || err == nil {
		return list
	}
	if one, ok := errors.AsType[catalog.Error](err); ok {
		return catalog.Errors{one}
	}
	var lines []string
	for line := range strings.Lines(err.Error()) {
		lines = append(lines, strings.TrimSpace(line))
	}
	last := max(1, len(lines)-1)
	return catalog.Errors{{Message: strings.Join(lines[:last], "\n"), Remedy: strings.Join(lines[last:], "")}}
}
