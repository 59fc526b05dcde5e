package adopt

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// HelmRemembers reports whether Helm still has its own record of the release NAMESPACE/NAME.
func HelmRemembers(ctx context.Context, client *cluster.Client, release string) (bool, error) {
	namespace, name, _ := strings.Cut(release, "/")
	records, err := client.All(ctx, object.Secret.WithVersion("v1"), namespace, "owner=helm,status!=superseded,name="+name)
	return len(records) > 0, err
}

// helmRevisions returns the revision of each Helm release in a namespace, as a chart may put the revision in a name or
// a label.
func helmRevisions(ctx context.Context, client *cluster.Client, reconcilers []gitops.Reconciler, namespace string) (map[string]int, error) {
	revisions, err := storedRevisions(ctx, client, namespace)
	if err != nil {
		return nil, err
	}
	for _, r := range reconcilers {
		if r.GroupKind() != gitops.HelmRelease {
			continue
		}
		_, name := r.Release()
		if storage := gitops.HelmStorage([]gitops.Reconciler{r}, namespace, name); storage != namespace {
			stored, err := storedRevisions(ctx, client, storage)
			if err != nil {
				return nil, err
			}
			revisions[name] = cmp.Or(stored[name], revisions[name])
		}
	}
	return revisions, nil
}

// helmRecord returns NAMESPACE/NAME for Helm's record of the release that a live object belongs to, or "".
func helmRecord(reconcilers []gitops.Reconciler, u *unstructured.Unstructured) string {
	name := u.GetAnnotations()[object.HelmNameAnnotation]
	namespace := u.GetAnnotations()[object.HelmNamespaceAnnotation]
	if name == "" {
		return ""
	}
	return gitops.HelmStorage(reconcilers, namespace, name) + "/" + name
}

func storedRevisions(ctx context.Context, client *cluster.Client, namespace string) (map[string]int, error) {
	records, err := client.All(ctx, object.Secret.WithVersion("v1"), namespace, "owner=helm,status=deployed")
	if apierrors.IsForbidden(err) {
		return map[string]int{}, nil
	}
	revisions := map[string]int{}
	for _, u := range records {
		revisions[u.GetLabels()["name"]], _ = strconv.Atoi(u.GetLabels()["version"]) // Zero means no revision.
	}
	return revisions, err
}
