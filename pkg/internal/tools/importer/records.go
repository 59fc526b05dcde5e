package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// record is Helm's record of the revision of a release that runs.
type record struct {
	// Release is nil if the record cannot be read. fault then says why.
	*release.Release
	fault error
	// holder is the Secret or ConfigMap. Flux may keep it in another namespace than the release's.
	holder object.ID
	name   string
	// latest is the status of the newest revision, which may be later than the revision that runs.
	latest string
}

type revision struct {
	holder       object.ID
	name, status string
	number       int
}

func readRecords(ctx context.Context, client *cluster.Client, namespace string) ([]*record, error) {
	histories := map[string][]revision{}
	for _, kind := range []string{"Secret", "ConfigMap"} {
		revisions, err := listRevisions(ctx, client, kind, "")
		if apierrors.IsForbidden(err) && namespace != "" {
			revisions, err = listRevisions(ctx, client, kind, namespace)
		}
		optional := kind != "Secret" && apierrors.IsForbidden(err)
		if err != nil && !optional {
			return nil, fmt.Errorf("listing Helm's records: %w\n  use an account that may list Secrets, or give --namespace", err)
		}
		for _, r := range revisions {
			key := r.holder.Namespace + "/" + r.name
			histories[key] = append(histories[key], r)
		}
	}
	core, err := corev1.NewForConfigAndClient(client.Config, client.Bound(ctx).HTTP)
	if err != nil {
		return nil, err
	}
	read := func(_ context.Context, key string) (*record, error) { return readRecord(core, histories[key]), nil }
	records, err := parallel.Map(ctx, client.Concurrency, slices.Sorted(maps.Keys(histories)), read)
	return slices.DeleteFunc(records, func(r *record) bool { return r == nil }), err
}

func listRevisions(ctx context.Context, client *cluster.Client, kind, namespace string) (all []revision, err error) {
	const current = "owner=helm,name,status!=superseded"
	holders, err := client.All(ctx, schema.GroupVersionKind{Version: "v1", Kind: kind}, namespace, current)
	for _, u := range holders {
		labels := u.GetLabels()
		number, _ := strconv.Atoi(labels["version"]) // A revision with no number counts as the oldest.
		all = append(all, revision{object.IDOf(&u), labels["name"], labels["status"], number})
	}
	return all, err
}

// readRecord returns nil for a release that was uninstalled, with its history kept.
func readRecord(core corev1.CoreV1Interface, history []revision) *record {
	slices.SortFunc(history, func(a, b revision) int { return cmp.Compare(b.number, a.number) })
	if history[0].status == "uninstalled" {
		return nil
	}
	runs := history[max(0, slices.IndexFunc(history, func(r revision) bool { return r.status == "deployed" }))]
	r := &record{holder: runs.holder, name: runs.name, latest: history[0].status}
	var storage driver.Driver = driver.NewSecrets(core.Secrets(r.holder.Namespace))
	if r.holder.Kind == "ConfigMap" {
		storage = driver.NewConfigMaps(core.ConfigMaps(r.holder.Namespace))
	}
	stored, err := storage.Get(r.holder.Name)
	decoded, _ := stored.(*release.Release)
	if err == nil && decoded != nil && decoded.Chart != nil && decoded.Chart.Metadata != nil {
		r.Release = decoded
	} else if apierrors.ReasonForError(err) != "" || cluster.Transient(err) {
		r.fault = fmt.Errorf("reading Helm's record: %w", err)
	} else { // The decoder's message could quote a value.
		r.fault = fmt.Errorf("its record in %s is damaged\n  add the chart with hopwise add, and adopt it by hand", r.holder)
	}
	return r
}

func (r *record) installed() *Installed {
	i := &Installed{Namespace: r.holder.Namespace, Name: r.name, Tool: Helm, Status: r.latest, Fault: r.fault, record: r}
	if r.Release != nil {
		i.Namespace = cmp.Or(r.Namespace, i.Namespace)
		i.Chart = r.Chart.Name()
		i.Version = r.Chart.Metadata.Version
	}
	inProgress := strings.HasPrefix(r.latest, "pending") || r.latest == "uninstalling"
	if i.Fault == nil && inProgress {
		i.Fault = fmt.Errorf("it is %s, so what runs is not known\n"+
			"  wait until Helm has finished, or end that with helm rollback", r.latest)
	}
	return i
}

// forgetCommand returns the command that removes Helm's record and nothing else, or nil if there is no record.
func (i *Installed) forgetCommand() terminal.Command {
	if i.record == nil {
		return nil
	}
	holder := i.record.holder
	selector := "owner=helm,name=" + i.record.name
	return terminal.Command{"kubectl", "delete", strings.ToLower(holder.Kind), "-n", holder.Namespace, "-l", selector}
}
