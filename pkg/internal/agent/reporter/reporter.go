// Package reporter pushes a cluster's report to the status repository, for the agent and for apply.
package reporter

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// Reporter pushes the reports of one cluster. It is not safe for concurrent use.
type Reporter struct {
	Client  *cluster.Client
	Store   *store.Store
	Options engine.Options
	// Login, if set, gives the credentials for a repository where the cluster file names no Secret.
	Login func(url string) map[string][]byte

	// branches is kept for as long as its URL and credentials stay the same. opened is the digest of both.
	branches *source.Branches
	opened   string
}

// Installations returns what a report says about the stored installations. The map seen has the phase in which this
// process last found each installation.
func Installations(stored []*api.Installation, seen map[string]api.Phase) []report.Installation {
	installations := make([]report.Installation, len(stored))
	for i, installation := range stored {
		installations[i] = report.Of(installation)
		installations[i].Unchecked = seen[installation.Name] != installation.Status.Phase
	}
	return installations
}

// Push sends a report for a cluster whose file has reports.
func (r *Reporter) Push(ctx context.Context, wanted *engine.Wanted, installations []report.Installation) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	name := wanted.Cluster.Name
	settings := wanted.Cluster.Reports
	if err := r.open(ctx, settings); err != nil {
		return err
	}
	kubernetes, err := r.kubernetesVersion(ctx)
	if err != nil {
		return err
	}
	now := r.Options.Now().UTC().Truncate(time.Second)
	commit, _ := wanted.Origin()
	content, err := report.Report{
		Cluster: name, ReportedAt: now, Commit: commit, Products: installations,
		Hopwise: r.Options.Version.String(), Kubernetes: kubernetes,
	}.Encode()
	if err != nil {
		return err
	}
	return r.branches.Replace(ctx, source.Replacement{
		Branch: report.Branch(name), File: report.File, Content: content,
		Message: "Report of " + name, Time: now, Signed: settings.PublicKey != "",
	})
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
		secret = r.Login(settings.Repo)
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
	return r.branches.CanSign(settings.PublicKey)
}

// Close ends the connections to the status repository.
func (r *Reporter) Close() {
	if r.branches != nil {
		r.branches.Close()
	}
}
