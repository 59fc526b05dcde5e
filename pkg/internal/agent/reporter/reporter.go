// Package reporter pushes a cluster's report to the status repository, for the agent and for apply.
package reporter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Reporter pushes the reports of one cluster. It is not safe for concurrent use.
type Reporter struct {
	Client  *cluster.Client
	Store   *store.Store
	Options engine.Options
	// Login, if set, gives the credentials for a repository where the cluster file names no Secret. If there are some
	// that must not go to that server, withheld says so.
	Login func(url string) (login map[string][]byte, withheld string)

	// branches is kept for as long as its URL and credentials stay the same. opened is the digest of both.
	branches *source.Branches
	opened   string
	withheld string
}

// State is what a report tells of.
type State struct {
	// Wanted has a cluster file with reports.
	Wanted *engine.Wanted
	Stored []*api.Installation
	// Seen has the phase in which this process last found each installation.
	Seen map[string]api.Phase
	// ByAgent is set if more reports will follow. GitFault says why that agent does not act on the newest commit.
	ByAgent  bool
	GitFault string
}

// Installations returns what a report says about the stored installations.
func (s State) Installations() []report.Installation {
	installations := make([]report.Installation, len(s.Stored))
	for i, installation := range s.Stored {
		installations[i] = report.Of(installation)
		installations[i].Unchecked = s.Seen[installation.Name] != installation.Status.Phase
	}
	return installations
}

// ErrNewKey is wrapped by the error for a report that was pushed only to show its key.
var ErrNewKey = errors.New("the report does not count")

// Push sends a signed report. It sends none in the name of another cluster.
func (r *Reporter) Push(ctx context.Context, state State) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	name := state.Wanted.Cluster.Name
	settings := state.Wanted.Cluster.Reports
	if err := r.checkClusterFile(ctx, state); err != nil {
		return err
	}
	if err := r.open(ctx, settings); err != nil {
		return err
	}
	kubernetes, err := r.kubernetesVersion(ctx)
	if err != nil {
		return err
	}
	now := r.Options.Now().UTC().Truncate(time.Second)
	commit, _ := state.Wanted.Origin()
	written := report.Report{
		Cluster: name, ReportedAt: now, Commit: commit, Products: state.Installations(), GitFault: report.Summary(state.GitFault),
		Hopwise: r.Options.Version.String(), Kubernetes: kubernetes, Namespace: store.Unusual(r.Store.Namespace),
	}
	if state.ByAgent {
		written.NextBy = now.Add(report.Heartbeat(settings))
	}
	content, err := written.Encode()
	if err != nil {
		return err
	}
	replacement := source.Replacement{Branch: report.Branch(name), File: report.File, Content: content, Message: "Report of " + name, Time: now}
	isNewKey := settings.PublicKey != "" && trust.ParseKey(settings.PublicKey) != r.Key()
	if isNewKey {
		replacement.Branch = report.NewKeyBranch(name)
	}
	err = r.branches.Replace(ctx, replacement)
	if err != nil && r.withheld != "" {
		err = fmt.Errorf("%w\n  %s", err, r.withheld)
	}
	if err != nil || !isNewKey {
		return err
	}
	return fmt.Errorf("%w for %s: %s", ErrNewKey, name, report.NewKeyFault(name, r.Key().Fingerprint))
}

// Key returns the key that has signed the last report.
func (r *Reporter) Key() trust.Key { return r.branches.Key() }

// checkClusterFile refuses a cluster file that this cluster does not follow. An installation that the file does not list
// may have been left behind by a move, so it counts only if no installation follows the file.
func (r *Reporter) checkClusterFile(ctx context.Context, state State) error {
	name := state.Wanted.Cluster.Name
	var followed, followedByListed []string
	for _, installation := range state.Stored {
		file, err := engine.ClusterFileOf(ctx, r.Store, installation)
		if err != nil {
			return err
		}
		followed = append(followed, file)
		if state.Wanted.Entry(installation.Name) != nil {
			followedByListed = append(followedByListed, file)
		}
	}
	if slices.Contains(followed, name) {
		followed = followedByListed
	}
	for _, file := range followed {
		if file == "" || file == name {
			continue
		}
		if files, err := state.Wanted.Repository.ClusterNames(); err != nil || slices.Contains(files, file) {
			return cmp.Or(err, fmt.Errorf("this cluster follows the cluster file %s, and so cannot speak for %s", file, name))
		}
	}
	return nil
}

// kubernetesVersion asks the API server each time, because the version that the client has cached can be
// as old as the last commit.
func (r *Reporter) kubernetesVersion(ctx context.Context) (string, error) {
	var server struct{ GitVersion string }
	answer, err := r.Client.Kinds.Discovery.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(answer, &server)
	}
	if err != nil {
		return "", fmt.Errorf("asking for the version of Kubernetes: %w", err)
	}
	return server.GitVersion, nil
}

// open opens the status repository. It reads the Secret each time, so that the Secret may be replaced.
func (r *Reporter) open(ctx context.Context, settings *api.Reports) error {
	secret, err := r.Store.Secret(ctx, settings.Secret)
	if err != nil {
		return fmt.Errorf("%w\n  create it, as hopwise bootstrap does from its --reports flags, and let Hopwise read it", err)
	}
	if settings.Secret == "" && r.Login != nil {
		secret, r.withheld = r.Login(settings.Repo)
	}
	if opened := object.DigestOf([]any{settings.Repo, secret}); opened != r.opened {
		branches, err := source.OpenBranches(settings.Repo, secret)
		if err != nil {
			return err
		}
		r.Close()
		r.branches = branches
		r.opened = opened
	}
	if len(bytes.TrimSpace(secret["identity"])) > 0 {
		return nil
	}
	identity, err := r.Store.ReportKey(ctx, trust.NewIdentity)
	if err != nil {
		return err
	}
	return r.branches.SignWith(identity)
}

// Close ends the connections to the status repository.
func (r *Reporter) Close() {
	if r.branches != nil {
		r.branches.Close()
	}
}
