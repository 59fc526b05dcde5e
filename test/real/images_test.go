//go:build real

package real

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// registryHost is where the node pulls from.
const registryHost = "localhost:5000"

func serveRegistry(w *h.World) {
	listener, err := net.Listen("tcp", registryHost)
	w.Must(err)
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	server.Listener = listener
	server.Start()
	w.T.Cleanup(server.Close)
}

// program is the path of one of the node's.
func program(name string) string { return filepath.Join(os.Getenv("HOPWISE_NODE_PROGRAMS"), name) }

// files is the content of a layer. A value that starts with "-> " is a link.
type files map[string]string

func (f files) copy(w *h.World, from, to string) {
	content, err := os.ReadFile(from)
	w.Must(err)
	f[strings.TrimPrefix(to, "/")] = string(content)
}

// copyFolder leaves out what cannot be read as a file.
func (f files) copyFolder(w *h.World, root, folder string, skip ...string) {
	w.Must(fs.WalkDir(os.DirFS(root), folder, func(path string, _ fs.DirEntry, err error) error {
		skipped := slices.ContainsFunc(skip, func(part string) bool { return strings.Contains(path, part) })
		if info, _ := os.Stat(filepath.Join(root, path)); info != nil && info.Mode().IsRegular() && !skipped {
			f.copy(w, filepath.Join(root, path), path)
		}
		return err
	}))
}

// layer is not compressed, as it goes no further than the node.
func (f files) layer(w *h.World) v1.Layer {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	w.Must(archive.WriteHeader(&tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}))
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if target, isLink := strings.CutPrefix(f[path], "-> "); isLink {
			w.Must(archive.WriteHeader(&tar.Header{Name: path, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		w.Must(archive.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(f[path]))}))
		_, err := io.WriteString(archive, f[path])
		w.Must(err)
	}
	w.Must(archive.Close())
	return static.NewLayer(content.Bytes(), types.OCIUncompressedLayer)
}

// push serves an image with more layers, under each of the names.
func push(w *h.World, base v1.Image, edit func(*v1.Config), layers []files, names ...string) {
	image := mutate.ConfigMediaType(mutate.MediaType(base, types.OCIManifestSchema1), types.OCIConfigJSON)
	var err error
	for _, f := range layers {
		image, err = mutate.AppendLayers(image, f.layer(w))
		w.Must(err)
	}
	config, err := image.ConfigFile()
	w.Must(err)
	config = config.DeepCopy()
	config.OS = "linux"
	config.Architecture = runtime.GOARCH
	edit(&config.Config)
	image, err = mutate.ConfigFile(image, config)
	w.Must(err)
	pushAs(w, image, names...)
}

// pushAs takes names such as postgres:15.1.
func pushAs(w *h.World, image v1.Image, names ...string) {
	send := func(method, path string, kind types.MediaType, body io.Reader) {
		request, err := http.NewRequestWithContext(w.T.Context(), method, "http://"+registryHost+"/v2/"+path, body)
		w.Must(err)
		request.Header.Set("Content-Type", string(kind))
		response, err := http.DefaultClient.Do(request)
		w.Must(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusCreated {
			w.T.Fatalf("%s %s: %s", method, path, response.Status)
		}
	}
	layers, err := image.Layers()
	w.Must(err)
	config, err := partial.ConfigLayer(image)
	w.Must(err)
	for _, layer := range append(layers, config) {
		digest, err := layer.Digest()
		w.Must(err)
		content, err := layer.Compressed()
		w.Must(err)
		send(http.MethodPost, "all/blobs/uploads/?digest="+digest.String(), "", content) // This registry's repositories share their blobs.
	}
	manifest, err := image.RawManifest()
	w.Must(err)
	for _, name := range names {
		send(http.MethodPut, strings.Replace(name, ":", "/manifests/", 1), types.OCIManifestSchema1, bytes.NewReader(manifest))
	}
}

func busybox(w *h.World) files {
	f := files{}
	f.copy(w, program("busybox"), "bin/busybox")
	for applet := range strings.FieldsSeq(w.Exec(program("busybox"), "--list").Want(0).Out) {
		if applet != "busybox" {
			f["bin/"+applet] = "-> busybox"
		}
	}
	return f
}

func pushBusybox(w *h.World) {
	push(w, empty.Image, func(c *v1.Config) {
		c.Env = []string{"PATH=/bin"}
		c.Cmd = []string{"sleep", "inf"}
	}, []files{busybox(w)}, "busybox:1")
}

var libraryPath = regexp.MustCompile(`(?m)(/\S+) \(0x`)

// pushPostgres makes images of Debian's PostgreSQL, and returns its major version. Their tags are MAJOR.1 to MAJOR.3.
func pushPostgres(w *h.World) string {
	root, err := filepath.EvalSymlinks(program("postgresql"))
	w.Must(err)
	majors, err := os.ReadDir(filepath.Join(root, "usr/lib/postgresql"))
	w.Must(err)
	major := majors[0].Name()
	f := files{"etc/passwd": "root:x:0:0::/:/bin/sh\npostgres:x:26:26::/tmp:/bin/sh\n", "etc/group": "root:x:0:\npostgres:x:26:\n"}
	f.copyFolder(w, root, "usr/lib/postgresql", "bitcode", "llvmjit", "pgxs")
	f.copyFolder(w, root, "usr/share/postgresql", "/man/")
	f["usr/share/zoneinfo/UTC"] = "-> Etc/UTC"
	f.copy(w, "/usr/share/zoneinfo/Etc/UTC", "usr/share/zoneinfo/Etc/UTC")

	binaries, err := filepath.Glob(filepath.Join(root, "usr/lib/postgresql", major, "bin/*"))
	w.Must(err)
	folders, err := filepath.Glob(filepath.Join(root, "usr/lib/*-linux-gnu"))
	w.Must(err)
	ldd := exec.Command("ldd", binaries...)
	ldd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(folders, ":"))
	libraries, err := ldd.Output()
	w.Must(err)
	for _, match := range libraryPath.FindAllStringSubmatch(string(libraries), -1) {
		if path := strings.TrimPrefix(match[1], root); f[path[1:]] == "" {
			f.copy(w, match[1], path)
		}
	}
	push(w, empty.Image, func(c *v1.Config) {
		c.Env = []string{"PATH=/usr/lib/postgresql/" + major + "/bin:/bin"}
		c.User = "26"
	}, []files{busybox(w), f}, "postgres:"+major+".1", "postgres:"+major+".2", "postgres:"+major+".3", "psql:1")
	return major
}

// pushOperator lays the image out as CloudNativePG's own is.
func pushOperator(w *h.World, version string) {
	manager := "operator/manager_" + runtime.GOARCH
	f := files{"manager": "-> " + manager}
	f.copy(w, program("cloudnative-pg-"+version), manager)
	push(w, empty.Image, func(c *v1.Config) { c.User = "65532" }, []files{f}, "cloudnative-pg:"+version)
}

// agentImage returns the one that make image has built.
func agentImage(w *h.World) v1.Image {
	index, err := layout.ImageIndexFromPath(top + "/bin/real/image")
	w.Must(err)
	for {
		manifest, err := index.IndexManifest()
		w.Must(err)
		first := manifest.Manifests[0]
		if first.MediaType.IsImage() {
			image, err := index.Image(first.Digest)
			w.Must(err)
			return image
		}
		index, err = index.ImageIndex(first.Digest)
		w.Must(err)
	}
}
