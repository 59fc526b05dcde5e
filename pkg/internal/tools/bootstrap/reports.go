package bootstrap

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Reports stands for the Secret that the cluster file names, until that file has been read.
var Reports = Secret{Name: "{reports.secret}"}

// addReports adds the Secret for reports under its real name, once its credentials are known to work.
func (i *Installed) addReports(ctx context.Context, stored typedcorev1.SecretInterface) error {
	given, isGiven := i.Secrets[Reports]
	delete(i.Secrets, Reports)
	if i.reports == nil || i.reports.Secret == "" {
		if isGiven {
			return fmt.Errorf("%s names no Secret for the --reports flags to fill\n"+
				"  push a commit that gives it reports: {repo: URL, secret: NAME}", i.File)
		}
		return nil
	}
	name := i.reports.Secret
	live, err := stored.Get(ctx, name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("reading the Secret %s: %w", name, err)
	}
	for own := range i.Secrets {
		if own.Name == name && isGiven {
			return fmt.Errorf("%s: reports.secret is %s, which other flags fill\n  give it a name of its own", i.File, name)
		} else if own.Name == name {
			return nil
		}
	}
	if !isGiven {
		if err != nil {
			i.Warning = fmt.Sprintf("there is no Secret %s, so the agent cannot report\n"+
				"  run this again with the --reports flags", name)
		}
		return nil
	}
	data := overlayReports(live.Data, given, gitssh.Is(i.reports.Repo))
	if err := i.tryReports(ctx, data); err != nil {
		return fmt.Errorf("the Secret %s, with these --reports flags: %w", name, err)
	}
	i.Secrets[Secret{Name: name}] = data
	return nil
}

// overlayReports lays the given credentials over the stored ones. Over HTTPS it keeps an SSH identity beside the login,
// because the identity signs the reports.
func overlayReports(stored, given map[string][]byte, overSSH bool) map[string][]byte {
	if overSSH {
		return overlay(stored, given)
	}
	login := overlay(nil, given)
	delete(login, "identity")
	data := overlay(stored, login)
	for _, from := range []map[string][]byte{stored, given} {
		if identity, has := from["identity"]; has {
			data["identity"] = identity
		}
	}
	return data
}

func (i *Installed) tryReports(ctx context.Context, data map[string][]byte) error {
	branches, err := source.OpenBranches(i.reports.Repo, data)
	if err != nil {
		return err
	}
	defer branches.Close()
	has := branches.Key()
	if wants := trust.ParseKey(i.reports.PublicKey); has.Line != "" && wants.Line != "" && has != wants {
		return fmt.Errorf("the Secret's identity is the key %s, but reports.publicKey is %s\n"+
			"  give that key's identity, or remove publicKey and run hopwise trust once the cluster has reported",
			has.Fingerprint, wants.Fingerprint)
	}
	return branches.CanPush(ctx)
}
