package install

import (
	"archive/tar"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// TestImage is not parallel, so that the narrow role meets a cluster without Hopwise's CRD.
func TestImage(t *testing.T) {
	out := t.TempDir()
	makeForHost(t, "image", out)
	t.Run("narrow rights", func(t *testing.T) { narrowRights(t, out) })
	t.Run("manifests", func(t *testing.T) {
		t.Parallel()
		fullRights(t, out)
	})
	t.Run("a second build is pushed, and is the same", func(t *testing.T) {
		t.Parallel()
		w := h.New(t)
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		defer server.Close()
		name := server.Listener.Addr().String() + "/team/hopwise"
		said := makeForHost(t, "image", t.TempDir(), "PUSH="+name, "PLAIN_HTTP=true", "DOCKER_CONFIG="+t.TempDir())
		first, _ := open(w, out)
		if want := name + ":" + ownVersion(w) + "@" + first.String(); !strings.Contains(said, want) {
			t.Errorf("no %s in:\n%s", want, said)
		}
		response, err := http.Head(server.URL + "/v2/team/hopwise/manifests/" + ownVersion(w))
		w.Must(err)
		defer response.Body.Close()
		if got := response.Header.Get("Docker-Content-Digest"); got != first.String() {
			t.Errorf("the registry has %q, want %s", got, first)
		}
	})
}

// open reads the image with a library that did not write it, and returns its index's digest.
func open(w *h.World, out string) (v1.Hash, v1.Image) {
	folder, err := layout.ImageIndexFromPath(filepath.Join(out, "image"))
	w.Must(err)
	tagged, err := folder.IndexManifest()
	w.Must(err)
	index, err := folder.ImageIndex(tagged.Manifests[0].Digest)
	w.Must(err)
	platforms, err := index.IndexManifest()
	w.Must(err)
	if got := platforms.Manifests[0].Platform.String(); got != host {
		w.T.Fatalf("the image is for %s", got)
	}
	image, err := index.Image(platforms.Manifests[0].Digest)
	w.Must(err)
	return tagged.Manifests[0].Digest, image
}

// unpack returns a folder with the image's files, in their modes.
func unpack(w *h.World, image v1.Image) (string, v1.Config) {
	config, err := image.ConfigFile()
	w.Must(err)
	layers, err := image.Layers()
	w.Must(err)
	if len(layers) != 1 {
		w.T.Fatalf("the image has %d layers", len(layers))
	}
	packed, err := layers[0].Uncompressed()
	w.Must(err)
	defer packed.Close()
	root := w.T.TempDir()
	files := tar.NewReader(packed)
	w.Must(os.Chmod(root, 0o755))
	for header, err := files.Next(); !errors.Is(err, io.EOF); header, err = files.Next() {
		w.Must(err)
		path := filepath.Join(root, header.Name)
		if header.Typeflag == tar.TypeDir {
			w.Must(os.Mkdir(path, 0o700))
		} else {
			content, err := io.ReadAll(files)
			w.Must(errors.Join(err, os.WriteFile(path, content, 0o600)))
		}
		w.Must(os.Chmod(path, header.FileInfo().Mode()))
	}
	return root, config.Config
}

func checkContent(w *h.World, image v1.Image, root string) {
	w.Must(validate.Image(image))
	roots := read(w, root, "etc/ssl/certs/ca-certificates.crt")
	if !x509.NewCertPool().AppendCertsFromPEM(roots) || strings.Count(string(roots), "BEGIN CERTIFICATE") < 50 {
		w.T.Error("the image lacks CA roots")
	}
}
