package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// chartLayerTypes are the media type that Helm pushes a chart with, and the type that older versions of Helm used.
var chartLayerTypes = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// fromRegistry uses ORAS, as Helm does: Helm's own client takes no context and no size limit.
func fromRegistry(ctx context.Context, r Request, address *url.URL) (*Draft, error) {
	repository, err := openRegistry(address, r.PlainHTTP)
	if err != nil {
		return nil, err
	}
	r.Ref = cmp.Or(repository.Reference.Reference, r.Ref)
	found, err := findManifest(ctx, repository, r.refs())
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found.Layers,
		func(layer ocispec.Descriptor) bool { return slices.Contains(chartLayerTypes, layer.MediaType) })
	switch {
	case i < 0:
		return nil, errors.New("it is not a Helm chart\n  give the address that helm pull takes, not an image's")
	case found.Layers[i].Size > maxBytes:
		return nil, errDownloadTooLarge
	}
	archive, err := content.FetchAll(ctx, repository, found.Layers[i]) // checks the digest
	if err != nil {
		return nil, fmt.Errorf("downloading the chart: %w\n"+
			"  try again, or fetch it with helm pull and give the archive", withoutURL(err))
	}
	d, err := fromFile(ctx, "chart.tgz", archive, r.part())
	if err == nil {
		d.published, _ = time.Parse(time.RFC3339, found.Annotations[ocispec.AnnotationCreated]) // Not every pusher sets it.
		d.Origin.Ref = found.ref
		d.Origin.Digest = found.digest
		d.Origin.PlainHTTP = r.PlainHTTP
	}
	return d, err
}

type taggedManifest struct {
	ocispec.Manifest
	ref, digest string
}

func findManifest(ctx context.Context, repository *remote.Repository, refs []string) (found taggedManifest, err error) {
	for _, ref := range refs {
		// A tag cannot hold a +, so Helm pushes it as _.
		descriptor, raw, err := oras.FetchBytes(ctx, repository, strings.ReplaceAll(ref, "+", "_"), oras.DefaultFetchBytesOptions)
		if errors.Is(err, errdef.ErrNotFound) {
			continue
		} else if err != nil {
			return found, fmt.Errorf("%w\n  check the address; "+
				"a private registry needs helm registry login, and one without TLS --plain-http", withoutURL(err))
		}
		found.ref = ref
		found.digest = descriptor.Digest.String()
		err = json.Unmarshal(raw, &found.Manifest)
		return found, err
	}
	return found, fmt.Errorf("there is no version %s\n  check the chart's name, or name its version with --ref", refs[0])
}

func openRegistry(address *url.URL, plainHTTP bool) (*remote.Repository, error) {
	repository, err := remote.NewRepository(address.Host + strings.ReplaceAll(strings.TrimRight(address.Path, "/"), "+", "_"))
	if err != nil {
		return nil, fmt.Errorf("%w\n  write oci://HOST/PATH/CHART", err)
	}
	credential, err := registryCredential(address)
	repository.PlainHTTP = plainHTTP
	repository.Client = &auth.Client{Client: client, Cache: auth.NewCache(), Credential: credential}
	return repository, err
}

// registryCredential returns the login in the URL, or else the login saved by helm registry login or docker login.
func registryCredential(address *url.URL) (auth.CredentialFunc, error) {
	if address.User != nil {
		password, _ := address.User.Password()
		return auth.StaticCredential(address.Host, auth.Credential{Username: address.User.Username(), Password: password}), nil
	}
	file := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(file, credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading Helm's registry logins: %w", err)
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return credentials.Credential(helm), nil
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker)), nil
}
