package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"time"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: None
    userGroups: [system:masters, system:serviceaccounts:kube-system]
  - level: Request
    verbs: [delete, deletecollection]
  - level: Metadata
`

// answerTimeout is how long Audit waits for the answer to a request in flight.
const answerTimeout = 10 * time.Second

// Audit returns every request that user has made so far, in order of receipt.
// A service account's name is system:serviceaccount:NAMESPACE:NAME.
func (s *Sandbox) Audit(user string) ([]Request, error) {
	// A request is logged before it is served, but its answer may reach the
	// client before the log. So count first, and then wait for those answers.
	requests, answered, err := s.audit.first(user, math.MaxInt)
	for deadline := time.Now().Add(answerTimeout); err == nil && !answered && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		requests, answered, err = s.audit.first(user, len(requests))
	}
	slices.SortStableFunc(requests, func(a, b Request) int { return a.Time.Compare(b.Time) })
	return requests, err
}

// auditLog follows the API server's log, reading each line once.
type auditLog struct {
	path string

	mu     sync.Mutex
	offset int64
	byUser map[string][]Request
	// unanswered is, by audit ID, the request's index among its user's.
	unanswered map[string]place
}

type place struct {
	user  string
	index int
}

func newAuditLog(path string) *auditLog {
	return &auditLog{path: path, byUser: map[string][]Request{}, unanswered: map[string]place{}}
}

// first returns up to count of a user's requests, and whether all have their answers.
func (l *auditLog) first(user string, count int) (requests []Request, answered bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, false, err
	}
	requests = slices.Clone(l.byUser[user][:min(count, len(l.byUser[user]))])
	for _, p := range l.unanswered {
		if p.user == user && p.index < count {
			return requests, false, nil
		}
	}
	return requests, true, nil
}

// abandonUnanswered is for when the server is dead: it will answer none of
// them, and may have left half a line.
func (l *auditLog) abandonUnanswered() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return err
	}
	clear(l.unanswered)
	return os.Truncate(l.path, l.offset)
}

func (l *auditLog) catchUp() error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return fmt.Errorf("%s at byte %d: %w", l.path, l.offset, err)
		}
		l.offset += int64(len(line))
		l.add(event)
	}
}

func (l *auditLog) add(event auditEvent) {
	user := event.User.Username
	if event.Stage == "RequestReceived" {
		l.unanswered[event.AuditID] = place{user, len(l.byUser[user])}
		l.byUser[user] = append(l.byUser[user], event.request())
	} else if p, ok := l.unanswered[event.AuditID]; ok {
		l.byUser[p.user][p.index] = event.request()
		delete(l.unanswered, event.AuditID)
	}
}
