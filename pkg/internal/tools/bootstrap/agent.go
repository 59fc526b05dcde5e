// Package bootstrap installs the agent, as Hopwise's own release renders it, so
// that the agent can then adopt itself and upgrade by a commit.
package bootstrap

import (
	"context"
	"embed"
	"fmt"
	"maps"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// ownProduct is Hopwise's name in a catalog, and also the name of its Deployment.
const ownProduct = "hopwise"

// files is a copy of the newest release in releases/hopwise, which embed cannot reach.
//
//go:generate go test -run TestGeneratedFiles -update
//go:embed releases
var files embed.FS

// Agent is what to install.
type Agent struct {
	Version, Namespace string
	Image              Image
	ImagePullSecret    string
	// SOPSImage, unless empty, adds the key service.
	SOPSImage string
	Source    source.Options
	Cluster   string
	Secrets   Secrets

	keys map[string][]byte
}

// Objects returns the agent's objects, except for the Secrets, in the order in which to apply them.
func (a Agent) Objects(ctx context.Context) ([]*object.Object, error) {
	product, err := catalog.Open(files).Product(ownProduct)
	if err != nil {
		return nil, err
	}
	release, _, err := product.Resolve(a.Version)
	if err != nil {
		return nil, err
	}
	cluster, entry := catalog.DefaultCluster(ownProduct)
	entry.Spec = a.entry()
	entry.Spec.Product = ownProduct
	rendered, err := render.Render(ctx, render.Input{Files: files, Release: release, Cluster: cluster, Entry: entry})
	if err != nil {
		return nil, err
	}
	return rendered.Objects(), nil
}

// Entry returns the part of a cluster file that adopts the agent's objects.
func (a Agent) Entry() (string, error) {
	text, err := yaml.Marshal(api.Cluster{Products: map[string]api.Entry{ownProduct: a.entry()}})
	if err != nil {
		return "", fmt.Errorf("writing the agent's entry: %w", err)
	}
	return string(text), nil
}

func (a Agent) entry() api.Entry {
	entry := api.Entry{Version: a.Version, Adopt: a.Version, Values: withoutEmpty(api.Values{
		"image": a.Image.name, "imagePullSecret": a.ImagePullSecret, "sopsImage": a.SOPSImage,
		"repo": a.Source.Repo, "ref": a.Source.Ref, "path": a.Source.Path, "cluster": a.Cluster,
	})}
	for secret := range a.Secrets {
		if secret.value != "" {
			entry.Values[secret.value] = secret.Name
		}
	}
	if a.Namespace != store.DefaultNamespace {
		entry.Namespace = a.Namespace
	}
	// A tag or digest is set for this version alone. Otherwise the next version would run the same program.
	pin := withoutEmpty(api.Values{"tag": a.Image.tag, "digest": a.Image.digest})
	if a.Image.tag == a.Version {
		delete(pin, "tag")
	}
	if len(pin) > 0 {
		entry.ValuesFor = []api.ValuesFor{{Versions: a.Version, Values: pin}}
	}
	return entry
}

func withoutEmpty(values api.Values) api.Values {
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == "" })
	return values
}
