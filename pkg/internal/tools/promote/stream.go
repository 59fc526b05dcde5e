package promote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// stream is one promotion, as it is being decided.
type stream struct {
	Request
	*catalog.Promotion
	index *content.Index
	// own is the file that is promoted to, and followed is the earlier one.
	own, followed *catalog.Stream
	// earlyClusters and laterClusters are in order.
	earlyClusters, laterClusters []*catalog.Cluster
	history                      *history
	timesNamed                   func() map[string]int
}

// newStream takes the states of the repository in this run, the newest first.
func newStream(request Request, promotion *catalog.Promotion, states []*content.Index) (*stream, error) {
	index := states[0]
	s := &stream{
		Request: request, Promotion: promotion, index: index, timesNamed: sync.OnceValue(index.TimesNamed),
		history: &history{promotion: promotion, past: request.Past, states: slices.Clone(states)},
	}
	var ownErr, followedErr error
	s.own, ownErr = index.Stream(promotion.File)
	s.followed, followedErr = index.Stream(promotion.From)
	names, err := index.ClusterNames()
	if err := errors.Join(ownErr, followedErr, err); err != nil {
		return nil, err
	}
	for _, name := range names {
		c, err := index.ClusterToApply(name)
		switch {
		case err != nil:
			return nil, Unreadable(err)
		case promotion.IsLater(c):
			s.laterClusters = append(s.laterClusters, c)
		case promotion.IsEarly(c):
			s.earlyClusters = append(s.earlyClusters, c)
		}
	}
	return s, nil
}

// Unreadable returns the error of a run that has met a fault in a cluster file.
func Unreadable(fault error) error {
	return errors.Join(fault, errors.New("nothing is promoted, as a cluster that cannot be read may be an early one"))
}

// decide chooses for each entry, and tries those edits together. An entry whose edit is refused then chooses again.
func (s *stream) decide(ctx context.Context) ([]Decision, map[string][]byte, error) {
	subjects := s.subjects()
	gate := &gate{stream: s}
	for {
		var decisions []Decision
		var moves []*move
		for _, subject := range subjects {
			decision, chosen := subject.decide()
			decisions = append(decisions, decision)
			if chosen != nil {
				moves = append(moves, chosen)
			}
		}
		edits, refused, err := gate.try(ctx, moves)
		if err = cmp.Or(err, s.history.err); err != nil {
			return nil, nil, err
		}
		if len(refused) == 0 {
			return decisions, edits, nil
		}
		for m, why := range refused {
			m.refusal = why
		}
	}
}

// subjects returns the file's entries and, under carry, the products that it does not have yet.
func (s *stream) subjects() (subjects []*subject) {
	followed := map[*catalog.Entry]bool{}
	for _, entry := range s.own.Entries {
		for _, early := range catalog.Counterparts(s.followed.Entries, entry) {
			followed[early] = true
		}
		if !entry.Spec.Absent {
			subjects = append(subjects, newSubject(s, entry, entry))
		}
	}
	for _, early := range s.followed.Entries {
		isNew := !followed[early] && !slices.Contains(s.own.Mentioned, early.Name)
		if s.Carry && isNew && !early.Spec.Absent {
			subjects = append(subjects, newSubject(s, nil, early))
		}
	}
	return subjects
}
