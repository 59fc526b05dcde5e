// Package promote decides which versions a stream takes from an earlier one, by the clusters' reports. It is pure.
package promote

import (
	"errors"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// State is the outcome for one installation of one file.
type State string

// The states.
const (
	Promoted State = "promoted"
	// Current means that no version is pending.
	Current State = "current"
	Waiting State = "waiting"
	Failed  State = "failed"
	// Skipped means that the entry can never be promoted as it is written.
	Skipped State = "skipped"
)

// Decision is the outcome for one installation of one file. Its JSON is what the promote command prints.
type Decision struct {
	File    string `json:"file"`
	Name    string `json:"name"`
	Product string `json:"product"`
	State   State  `json:"state"`
	// From is the file's version, and To is the version that is promoted or awaited.
	From    string `json:"from"`
	To      string `json:"to,omitempty"`
	Message string `json:"message"`
	// Until is when the wait ends if nothing breaks. It is zero if that is not known.
	Until time.Time `json:"until,omitzero"`
	// Clusters has the early clusters that have failed, are awaited, or are silent.
	Clusters []Holdup `json:"clusters,omitempty"`
	// Untested has the hops on the later clusters' paths that no early cluster took.
	Untested []string `json:"untested,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Hold is YAML for the file, which keeps the later clusters from going on to a version that has failed.
	Hold string `json:"hold,omitempty"`
}

// Holdup is why one cluster holds a release back.
type Holdup struct {
	Name   string    `json:"name"`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until,omitzero"`
}

// Request says what to decide.
type Request struct {
	Repository *catalog.Repository
	Promotions []*catalog.Promotion
	// Clusters are in order. Readings has each cluster's reading, by the cluster's name.
	Clusters []*catalog.Cluster
	Readings map[string]report.Reading
	Now      time.Time
}

type promoter struct {
	Request
	digests memo.Table[*catalog.Release, string]
}

// Decide returns a decision for each entry of each file, and the new text of the files that change.
func Decide(request Request) (decisions []Decision, edits map[string][]byte, err error) {
	p := &promoter{Request: request}
	edits = map[string][]byte{}
	for _, promotion := range request.Promotions {
		entries, laterErr := p.Repository.EntriesOf(promotion.File)
		earlier, earlyErr := p.Repository.EntriesOf(promotion.From)
		if err := errors.Join(laterErr, earlyErr); err != nil {
			return nil, nil, err
		}
		file, err := edit.Read(p.Repository.Files(), promotion.File)
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			if entry.Spec.Absent {
				continue
			}
			d := p.decide(promotion, entry, earlier)
			if d.State == Promoted {
				if err := file.SetVersion(entry.Name, d.To); err != nil {
					d.State = Failed
					d.Message = err.Error()
				} else {
					edits[file.Name] = file.Text
				}
			}
			decisions = append(decisions, d)
		}
	}
	return decisions, edits, nil
}

func (p *promoter) decide(promotion *catalog.Promotion, entry *catalog.Entry, earlier []*catalog.Entry) Decision {
	d := Decision{File: promotion.File, Name: entry.Name, Product: entry.Spec.Product, From: entry.Spec.Version}
	product, err := p.Repository.Product(entry.Spec.Product)
	if entry.Err != nil {
		err = entry.Err
	}
	current, parseErr := version.Parse(entry.Spec.Version)
	switch {
	case err != nil:
		return d.is(Failed, "%v", err)
	case promotion.From == promotion.File:
		return d.is(Failed, "%s: it promotes from itself; give from the earlier stream's file", promotion.Place)
	case parseErr != nil:
		return d.is(Skipped, "its version is not one release, so it is left as it is")
	case entry.Place("version").File == promotion.From:
		return d.is(Skipped, "it inherits its version from %s; give it one of its own", promotion.From)
	}
	s := &subject{promoter: p, promotion: promotion, entry: entry, product: product, current: current}
	s.gather(earlier)
	if len(s.early) == 0 {
		return d.is(Skipped, "no cluster that extends %s has %s", promotion.From, product.Name)
	}
	return s.decide(d)
}

func (d Decision) is(state State, format string, args ...any) Decision {
	d.State = state
	d.Message = fmt.Sprintf(format, args...)
	return d
}

func (p *promoter) digest(release *catalog.Release) string {
	digest, _ := p.digests.Get(release, func() (string, error) { return plan.FilesDigest(p.Repository.Files(), release), nil })
	return digest
}
