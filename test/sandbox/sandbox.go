package sandbox

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"hopwise.dev/hopwise/test/programs"
)

// startTimeout is generous because tests share their machine with compilers.
const startTimeout = 3 * time.Minute

// Sandbox is a running control plane. Its methods are safe for concurrent use.
type Sandbox struct {
	programs  string
	dir       string
	processes *processGroup
	authority *authority
	audit     *auditLog
	logServer *httptest.Server

	etcdPort, apiPort int
	admin             *rest.Config
	client            kubernetes.Interface
}

// Start returns once pods can be created and run. The context bounds only the
// start: the sandbox lives until Stop, or until this process ends in any way.
func Start(ctx context.Context) (*Sandbox, error) {
	bin, err := programs.Sandbox("etcd", "kwok", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "hopwise-sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{programs: bin, dir: dir, logServer: startLogServer()}
	s.audit = newAuditLog(s.path("audit.log"))
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.processes, err = newProcessGroup(s.programs, s.dir); err != nil {
		return err
	}
	steps := []func(context.Context) error{
		s.startEtcd, s.configure, s.startAPIServer, s.startControllers, s.admitUsers, s.addNodes, s.awaitControllers,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends every process and removes the sandbox's files.
func (s *Sandbox) Stop() {
	if s.processes != nil {
		s.processes.close()
	}
	s.logServer.Close()
	_ = os.RemoveAll(s.dir)
}

// RestartAPIServer kills the API server and returns once it is ready again, at
// the same address and with the same data.
func (s *Sandbox) RestartAPIServer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s.processes.kill("kube-apiserver")
	if err := s.audit.abandonUnanswered(); err != nil {
		return err
	}
	return s.startAPIServer(ctx)
}

// Config is an administrator's, with no rate limit. Its requests are not audited.
func (s *Sandbox) Config() *rest.Config { return rest.CopyConfig(s.admin) }

// Bin is the path of one of the sandbox's programs, such as kubectl.
func (s *Sandbox) Bin(name string) string { return filepath.Join(s.programs, name) }

func (s *Sandbox) path(name string) string { return filepath.Join(s.dir, name) }
