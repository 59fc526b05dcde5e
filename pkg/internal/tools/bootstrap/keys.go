package bootstrap

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// Decryption stands for the Secret that the cluster file names under decryption. The agent needs no flag for it.
var Decryption = Secret{Name: "NAMED-UNDER-DECRYPTION"}

// TakeKeys moves the keys for SOPS files out of a.Secrets, as the name of their Secret is not known yet.
func (a *Agent) TakeKeys() {
	a.keys = a.Secrets[Decryption]
	delete(a.Secrets, Decryption)
}

// checkKeys returns the Secret for the keys that were given, if they can be read.
func (a Agent) checkKeys(c *catalog.Cluster) (Secrets, error) {
	if len(a.keys) == 0 {
		return nil, nil
	}
	if c.Decryption == nil || c.Decryption.Secret == "" {
		return nil, fmt.Errorf("%s has no decryption.secret, so the agent would not use the key\n"+
			"  add decryption: {secret: sops-keys} to it, and push that", c.File)
	}
	var keys sops.Keys
	for name, data := range a.keys {
		if err := keys.Add(name, data); err != nil {
			return nil, fmt.Errorf("the key for SOPS files cannot be used: %w", err)
		}
	}
	return Secrets{{Name: c.Decryption.Secret}: a.keys}, nil
}

// storeKeys writes the given keys to their Secret, and keeps any other keys that the Secret has.
func (i *Installed) storeKeys(ctx context.Context, stored typedcorev1.SecretInterface) error {
	for secret, given := range i.keySecret {
		live, err := stored.Get(ctx, secret.Name, metav1.GetOptions{})
		if err == nil {
			i.keySecret[secret] = overlay(live.Data, given)
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading the Secret %s: %w", secret.Name, err)
		}
	}
	return i.keySecret.store(ctx, stored)
}
