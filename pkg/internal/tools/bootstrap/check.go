package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Validate makes the checks of the agent's settings that need no network.
func (a Agent) Validate() error {
	if faults := validation.IsDNS1123Label(a.Namespace); len(faults) > 0 {
		return fmt.Errorf("--state-namespace %q: %s", a.Namespace, faults[0])
	}
	if faults := validation.IsDNS1123Subdomain(a.ImagePullSecret); a.ImagePullSecret != "" && len(faults) > 0 {
		return fmt.Errorf("--image-pull-secret takes a Secret's name: %s", faults[0])
	}
	if err := validateURL(a.Source.Repo); err != nil {
		return err
	}
	s, err := source.Open(a.Source)
	if err != nil {
		return err
	}
	return s.Close()
}

// validateURL checks the repository's URL. Its errors never quote the URL, which may hold a password.
func validateURL(repo string) error {
	if gitssh.Is(repo) {
		_, err := gitssh.Parse(repo)
		return err
	}
	address, err := url.Parse(repo)
	if err != nil || (address.Scheme != "https" && address.Scheme != "http") {
		return errors.New("--repo is not a URL that a pod can reach\n  give USER@HOST:PATH, or an https://, http:// or ssh:// URL")
	}
	if address.User != nil || strings.Contains(repo, "?") {
		return errors.New("--repo has a login or a query, which anyone who can see the agent's pods could read\n" +
			"  leave it out, and give --username and --password-file")
	}
	return nil
}

// check reads the cluster file as the agent will: never with this user's ssh-agent or ~/.ssh.
func (a Agent) check(ctx context.Context) (_ *Installed, err error) {
	options, err := a.sourceOptions()
	if err != nil {
		return nil, err
	}
	s, err := source.Open(options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	snapshot, err := s.Pull(ctx)
	if err != nil && a.Secrets[Git] == nil && !errors.Is(err, source.ErrNoRef) {
		err = fmt.Errorf("%w\n  the agent has no credentials; "+
			"for some, give --identity-file and --known-hosts-file, or --username and --password-file", err)
	}
	if err != nil {
		return nil, err
	}
	cluster, err := catalog.Open(snapshot.Files).Cluster(a.Cluster)
	if err != nil {
		return nil, fmt.Errorf("at commit %.12s: %w\n  the agent reads only what has been pushed", snapshot.Commit, err)
	}
	a.Cluster = cluster.Name // A shorter name stops working when another file is added.
	keySecret, err := a.checkKeys(cluster)
	return &Installed{Agent: a, File: cluster.File, Commit: snapshot.Commit, keySecret: keySecret, reports: cluster.Reports}, err
}

func (a Agent) sourceOptions() (options source.Options, err error) {
	var credentials source.Credentials
	if data, has := a.Secrets[Git]; has {
		if credentials, err = source.CredentialsFrom(data); err != nil {
			return options, fmt.Errorf("the Secret %s, with these flags: %w", Git.Name, err)
		}
	}
	options = a.Source
	options.Credentials = func() source.Credentials { return credentials }
	if data, has := a.Secrets[TrustedKeys]; has {
		keys, err := trust.Parse(data)
		if err != nil {
			return options, fmt.Errorf("the Secret %s, with these flags: %w", TrustedKeys.Name, err)
		}
		options.Trusted = func() trust.Keys { return keys }
	}
	return options, nil
}
