package bootstrap

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// Secret identifies a Secret that the agent reads. No such Secret is in the release, so none is in git.
type Secret struct {
	Name string
	// value is the key, in the release's values, that holds the Secret's name.
	value string
}

// The agent's Secrets.
var (
	Git         = Secret{"hopwise-git", "gitSecret"}
	TrustedKeys = Secret{"hopwise-trusted-keys", "trustedKeysSecret"}
	Webhook     = Secret{"hopwise-webhook", "webhookSecret"}
)

// Secrets has the data of each Secret that the agent uses.
type Secrets map[Secret]map[string][]byte

// mergeWithStored lays s over the Secrets that the cluster has. So a second run can rotate a single key, and a run that
// leaves out the trusted keys does not turn their check off.
func (s Secrets) mergeWithStored(ctx context.Context, stored typedcorev1.SecretInterface) (Secrets, error) {
	merged := Secrets{}
	maps.Copy(merged, s)
	for _, secret := range []Secret{Git, TrustedKeys, Webhook} {
		live, err := stored.Get(ctx, secret.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading the Secret %s: %w", secret.Name, err)
		}
		merged[secret] = overlay(live.Data, s[secret])
	}
	return merged, nil
}

// displaces maps the key of one way to log in to git to the keys of the other ways, which it replaces.
var displaces = map[string][]string{
	"identity":    append([]string{"username", "password", "bearerToken"}, source.GitHubAppKeys...),
	"password":    append([]string{"bearerToken"}, source.GitHubAppKeys...),
	"bearerToken": append([]string{"username", "password", "identity"}, source.GitHubAppKeys...),
	"username":    append([]string{"identity", "bearerToken"}, source.GitHubAppKeys...),
	"githubAppID": {"username", "password", "identity", "bearerToken"},
}

func overlay(stored, given map[string][]byte) map[string][]byte {
	data := map[string][]byte{}
	maps.Copy(data, stored)
	for key := range given {
		for _, other := range displaces[key] {
			delete(data, other)
		}
	}
	maps.Copy(data, given)
	return data
}

// store creates or updates the Secrets. It does not use server-side apply, which would keep a displaced key that
// another tool had set.
func (s Secrets) store(ctx context.Context, stored typedcorev1.SecretInterface) error {
	for secret, data := range s {
		live, err := stored.Get(ctx, secret.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			_, err = stored.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: secret.Name}, Data: data},
				metav1.CreateOptions{})
		case err == nil:
			live.Data = data
			_, err = stored.Update(ctx, live, metav1.UpdateOptions{})
		}
		if err != nil {
			return fmt.Errorf("writing the Secret %s: %w", secret.Name, err)
		}
	}
	return nil
}
