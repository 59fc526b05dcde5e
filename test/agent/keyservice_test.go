package agent

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

// keyService is the real sops keyservice, behind a socket that counts what is asked of it, and that can fall silent.
type keyService struct {
	socket string
	asked  atomic.Int64
	silent atomic.Bool
}

func startKeyService(r *rig.Rig, keyFile string) *keyService {
	dir, err := os.MkdirTemp("", "sops") // A socket's path must be short.
	r.Must(err)
	r.T.Cleanup(func() { _ = os.RemoveAll(dir) })
	r.Start("env", "SOPS_AGE_KEY_FILE="+keyFile, "sops", "keyservice", "--network=unix", "--address="+dir+"/real")
	r.Eventually(func() error {
		_, err := os.Stat(dir + "/real")
		return err
	})
	s := &keyService{socket: dir + "/front"}
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{Protocols: protocols, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", dir+"/real")
	}}
	server := &http.Server{Protocols: protocols, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.asked.Add(1)
		if s.silent.Load() {
			<-request.Context().Done()
			return
		}
		proxy.ServeHTTP(w, request)
	})}
	listener, err := net.Listen("unix", s.socket)
	r.Must(err)
	go func() { _ = server.Serve(listener) }()
	r.T.Cleanup(func() { _ = server.Close() })
	return s
}

func TestAKeyServiceIsAskedOnceAndBlocksOnlyWhatNeedsIt(t *testing.T) {
	r, keyFile, recipient := withSecrets(t)
	service := startKeyService(r, keyFile)
	r.Exec("env", "SOPS_KEYSERVICE=localhost:5000", "hopwise", "apply").Want(2, "SOPS_KEYSERVICE", "tcp://HOST:PORT")
	r.Exec("env", "SOPS_KEYSERVICE=unix://"+service.socket+"-gone", "hopwise", "apply", "--dry-run").Want(1, "cannot be reached")
	r.Edit("clusters/test.yaml", "{secret: sops-keys}", "{keyService: true}")
	r.Push()
	agent := r.Start("env", "SOPS_KEYSERVICE=unix://"+service.socket, "hopwise", "agent", "--repo", r.Git.URL, "--interval=200ms")
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	r.AwaitStatus("cart", api.PhaseReady, "1.0.0")
	hasPassword(r, planted)
	upgradePlain := func(version string) {
		r.Release("plain/"+version, "", h.ConfigMap("plain", version))
		r.Write("clusters/test.yaml", regexp.MustCompile(`plain: \{version: [\d.]+`).ReplaceAllString(read(r, "clusters/test.yaml"), "plain: {version: "+version))
		r.Push()
		r.AwaitStatus("plain", api.PhaseReady, version)
	}
	service.silent.Store(true)
	upgradePlain("2.0.0")
	if asked := service.asked.Load(); asked != 3 {
		t.Errorf("the service was asked %d times for three files", asked)
	}

	r.WriteEncrypted("values/shop.sops.yaml", "password: another-one\n", recipient)
	upgradePlain("3.0.0")
	if phase := r.Status("shop").Phase; phase != api.PhaseReady {
		t.Errorf("plain has waited until shop is %s", phase)
	}
	r.AwaitStatus("shop", api.PhaseBlocked, "1.0.0", "values/shop.sops.yaml", "has not answered")
	r.AwaitStatus("cart", api.PhaseReady, "1.0.0")
	hasPassword(r, planted)
	service.silent.Store(false)
	hasPassword(r, "another-one")

	_, stranger := r.AgeKey()
	r.WriteEncrypted("values/shop.sops.yaml", "password: a-third\n", stranger)
	r.Push()
	r.AwaitStatus("shop", api.PhaseBlocked, "1.0.0", stranger, "cannot open it")
	shownNowhere(r, agent.Output())
}

func read(r *rig.Rig, name string) string {
	text, err := os.ReadFile(filepath.Join(r.Dir, name))
	r.Must(err)
	return string(text)
}
