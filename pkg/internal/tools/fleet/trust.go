package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Acceptance is what trust has done about one cluster. Its JSON is what the command prints.
type Acceptance struct {
	Name  string      `json:"name"`
	File  string      `json:"file"`
	State KeyDecision `json:"state"`
	// Fingerprint is that of the key which has signed the cluster's report, at the time SignedAt.
	Fingerprint string    `json:"fingerprint,omitempty"`
	SignedAt    time.Time `json:"signedAt,omitzero"`
	Message     string    `json:"message"`
}

// KeyDecision says what became of a cluster's key.
type KeyDecision string

// The decisions.
const (
	KeyWritten   KeyDecision = "written"
	KeyUnchanged KeyDecision = "unchanged"
	KeyRefused   KeyDecision = "refused"
)

// Trust returns, in order, what is to be done about the key of each cluster's present report. It also returns the cluster
// files that change. Only with replace does it change a key that a cluster has already.
func (r Reader) Trust(
	ctx context.Context, repository *catalog.Repository, clusters []*catalog.Cluster, replace bool,
) (acceptances []Acceptance, edits map[string][]byte, err error) {
	edits = map[string][]byte{}
	err = r.Read(ctx, clusters, func(c *catalog.Cluster, reading report.Reading) {
		key := cmp.Or(reading.NewKey, reading.Key)
		a := Acceptance{Name: c.Name, File: c.File, State: KeyRefused, Fingerprint: key.Fingerprint, SignedAt: key.SignedAt}
		switch {
		case key.Line == "" && reading.Report != nil:
			a.Message = "its report is not signed\n  upgrade its Hopwise, and wait for the next report"
		case key.Line == "":
			a.Message = reading.Fault
		case reading.Trusted && reading.NewKey.Line == "":
			a.State = KeyUnchanged
			a.Message = "its key is already " + key.Fingerprint
		case c.Reports.PublicKey != "" && !replace:
			a.Message = report.NewKeyFault(c.Name, key.Fingerprint)
		default:
			text, err := withKey(repository, c, key.Line)
			if err != nil {
				a.Message = err.Error()
				break
			}
			edits[c.File] = text
			a.State = KeyWritten
			a.Message = fmt.Sprintf("%s now has the key %s, from the report of %s", c.File, key.Fingerprint, key.SignedAt.UTC().Format(time.RFC3339))
		}
		acceptances = append(acceptances, a)
	})
	slices.SortFunc(acceptances, func(a, b Acceptance) int { return strings.Compare(a.Name, b.Name) })
	noteSharedKeys(repository, acceptances)
	return acceptances, edits, err
}

func withKey(repository *catalog.Repository, c *catalog.Cluster, key string) ([]byte, error) {
	file, err := edit.Read(repository.Files(), c.File)
	if err != nil {
		return nil, err
	}
	err = file.SetAlone(edit.Path{"reports", "publicKey"}, key)
	return file.Text, err
}

// noteSharedKeys says where two clusters sign with one key.
func noteSharedKeys(repository *catalog.Repository, acceptances []Acceptance) {
	holders := map[string]string{}
	clusters, _, _ := Load(repository) // A file that cannot be read has no key.
	for _, c := range clusters {
		if c.Reports != nil {
			holders[trust.ParseKey(c.Reports.PublicKey).Fingerprint] = c.Name
		}
	}
	for i, a := range acceptances {
		if first, isShared := holders[a.Fingerprint]; isShared && first != a.Name && a.State != KeyRefused {
			acceptances[i].Message += fmt.Sprintf("\nwarning: %s has the same key, so each can speak for the other; "+
				"give each its own identity in reports.secret", first)
		} else {
			holders[a.Fingerprint] = a.Name
		}
	}
}
