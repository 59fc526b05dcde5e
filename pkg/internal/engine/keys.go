package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// keys returns the keys for SOPS files: this process's own keys, its key service, and the keys in the Secret that the
// cluster file names.
func (e *Engine) keys(ctx context.Context, decryption *api.Decryption) (keys sops.Keys, err error) {
	keys.Remedy = "put the key in a Secret, and name that under decryption in the cluster file; apply and diff also take SOPS_AGE_KEY_FILE"
	if e.AddKeys != nil {
		if err := e.AddKeys(&keys); err != nil {
			return keys, err
		}
	}
	if e.KeyService != nil {
		began := time.Now()
		keys.Service = func(group []sops.WrappedKey) ([]byte, error) {
			defer render.Waiting(ctx)()
			return e.KeyService.Decrypt(ctx, group, began)
		}
	}
	if decryption == nil || decryption.Secret == "" {
		return keys, nil
	}
	secret := e.Namespace + "/" + decryption.Secret
	keys.Remedy = fmt.Sprintf("add it to the Secret %s, under a name that ends in %s or %s", secret, sops.AgeSuffix, sops.PGPSuffix)
	data, err := e.store.Secret(ctx, decryption.Secret)
	switch {
	case errors.Is(err, store.ErrNoSecret):
		keys.Remedy = fmt.Sprintf("the Secret %s does not exist; "+
			"to create it: kubectl create secret generic %s -n %s --from-file=age%s=KEY-FILE",
			secret, decryption.Secret, e.Namespace, sops.AgeSuffix)
	case apierrors.IsForbidden(err):
		keys.Remedy = err.Error()
	case err != nil:
		return keys, err
	}
	// One key that cannot be read must not block the files that another key decrypts.
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if err := keys.Add(name, data[name]); err != nil {
			keys.Remedy = fmt.Sprintf("correct the key %s of the Secret %s: %v", name, secret, err)
		}
	}
	return keys, nil
}
