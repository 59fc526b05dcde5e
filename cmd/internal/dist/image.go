package main

import (
	"context"
	"encoding/pem"
	"fmt"
	"path/filepath"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// user is a number, as the kubelet cannot tell whether a name is root.
const user = "65532:65532"

var schema2 = specs.Versioned{SchemaVersion: 2}

func (b builder) imageDir() string { return filepath.Join(b.out, "image") }

// image writes an OCI layout with one index, which is tagged with the version.
func (b builder) image(ctx context.Context) error {
	for _, p := range b.platforms {
		if p.os != "linux" {
			return fmt.Errorf("an image cannot be for %s\n  name only linux platforms", p)
		}
	}
	blobs := layout{}
	index := oci.Index{Versioned: schema2, MediaType: oci.MediaTypeImageIndex}
	for _, p := range b.platforms {
		manifest, err := b.manifest(ctx, blobs, p)
		if err != nil {
			return err
		}
		index.Manifests = append(index.Manifests, manifest)
	}
	top, err := blobs.addJSON(oci.MediaTypeImageIndex, index)
	if err != nil {
		return err
	}
	if err := blobs.write(b.imageDir(), top, b.version); err != nil {
		return err
	}
	fmt.Printf("%s:%s@%s\n", b.imageDir(), b.version, top.Digest)
	return nil
}

func (b builder) manifest(ctx context.Context, blobs layout, p platform) (none oci.Descriptor, err error) {
	program, err := b.build(ctx, p)
	if err != nil {
		return none, err
	}
	files, err := packTar(rootFiles(program))
	if err != nil {
		return none, err
	}
	layer, err := compress(files)
	if err != nil {
		return none, err
	}
	target := oci.Platform{OS: p.os, Architecture: p.arch}
	config, err := blobs.addJSON(oci.MediaTypeImageConfig, oci.Image{
		Created: &epoch, Platform: target,
		RootFS: oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(files)}},
		Config: oci.ImageConfig{
			User: user, Entrypoint: []string{"/usr/bin/hopwise"}, WorkingDir: "/", Env: []string{"PATH=/usr/bin", "HOME=/tmp"},
			Labels: map[string]string{oci.AnnotationTitle: "hopwise", oci.AnnotationVersion: b.version},
		},
	})
	if err != nil {
		return none, err
	}
	manifest, err := blobs.addJSON(oci.MediaTypeImageManifest, oci.Manifest{
		Versioned: schema2, MediaType: oci.MediaTypeImageManifest,
		Config: config, Layers: []oci.Descriptor{blobs.add(oci.MediaTypeImageLayerGzip, layer)},
	})
	manifest.Platform = &target
	return manifest, err
}

// rootFiles has no time zones, since the program holds them.
func rootFiles(program []byte) []entry {
	return []entry{
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, caRoots()},
		{"tmp/", 0o1777, nil},
		{"usr/", 0o755, nil},
		{"usr/bin/", 0o755, nil},
		{"usr/bin/hopwise", 0o755, program},
	}
}

// caRoots are Mozilla's, less those that it trusts only in part, which PEM cannot say.
func caRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
