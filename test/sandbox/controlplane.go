package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func (s *Sandbox) startEtcd(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	s.etcdPort = ports[0]
	s.apiPort = ports[1]
	clients := "http://" + loopback(s.etcdPort)
	peers := "http://" + loopback(ports[2])
	err = s.processes.start("etcd",
		"--data-dir="+s.path("etcd"), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers,
	)
	if err != nil {
		return err
	}
	// The API server backs off for a second or more if its first dial fails.
	return s.processes.await(ctx, "etcd", func() error {
		conn, err := net.Dial("tcp", loopback(s.etcdPort))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// configure writes the files that the other programs read.
func (s *Sandbox) configure(context.Context) (err error) {
	if s.authority, err = newAuthority(); err != nil {
		return err
	}
	serving, err := s.authority.issue("kube-apiserver")
	if err != nil {
		return err
	}
	stages, err := podStages()
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"ca.crt": s.authority.pem, "server.crt": serving.cert, "server.key": serving.key,
		"audit-policy.yaml": []byte(auditPolicy), "stages.yaml": stages,
	} {
		if err := os.WriteFile(s.path(name), content, 0o600); err != nil {
			return err
		}
	}
	if s.admin, err = s.writeKubeconfig(s.path("admin.kubeconfig"), "sandbox-admin", "system:masters"); err != nil {
		return err
	}
	s.admin.QPS = -1
	s.client, err = kubernetes.NewForConfig(s.admin)
	return err
}

func (s *Sandbox) startAPIServer(ctx context.Context) error {
	err := s.processes.start("kube-apiserver",
		"--etcd-servers=http://"+loopback(s.etcdPort), "--secure-port="+strconv.Itoa(s.apiPort),
		// The server dials Service addresses for webhooks and APIServices, so those are on loopback too.
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.96.0.0/16",
		"--tls-cert-file="+s.path("server.crt"), "--tls-private-key-file="+s.path("server.key"),
		"--client-ca-file="+s.path("ca.crt"), "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-issuer=https://"+loopback(s.apiPort),
		"--service-account-key-file="+s.path("server.key"), "--service-account-signing-key-file="+s.path("server.key"),
		"--audit-policy-file="+s.path("audit-policy.yaml"), "--audit-log-path="+s.audit.path,
		"--audit-log-mode=blocking", "--audit-log-maxsize=1000000",
		// Nothing would lift the taint: see startControllers.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--kubelet-preferred-address-types=InternalIP", "--profiling=false",
	)
	if err != nil {
		return err
	}
	return s.processes.await(ctx, "kube-apiserver", func() error {
		return s.client.CoreV1().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

func (s *Sandbox) startControllers(context.Context) error {
	kubeconfig := "--kubeconfig=" + s.path("admin.kubeconfig")
	shared := []string{kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=2000", "--kube-api-burst=4000"}
	return errors.Join(
		s.processes.start("kube-controller-manager", append(shared,
			// With nobody to miss them, nodes need no heartbeats, and a busy machine evicts no pods.
			"--controllers=*,-node-lifecycle-controller",
			"--service-account-private-key-file="+s.path("server.key"), "--root-ca-file="+s.path("ca.crt"),
			"--flex-volume-plugin-dir="+s.path("plugins"),
		)...),
		s.processes.start("kube-scheduler", shared...),
		s.processes.start("kwok", kubeconfig, "--config="+s.path("stages.yaml"), "--manage-all-nodes",
			"--node-ip=127.0.0.1", "--cidr=127.97.0.0/16", "--node-lease-duration-seconds=0"),
	)
}

func (s *Sandbox) awaitControllers(ctx context.Context) error {
	return s.processes.await(ctx, "kube-controller-manager", func() error {
		_, err := s.client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err
	})
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// freePorts picks below the range that the kernel hands out, so that no
// connection takes a port before its program listens, or while it restarts.
func freePorts(count int) ([]int, error) {
	var ports []int
	for range 100 {
		port := 12000 + rand.IntN(20000)
		listener, err := net.Listen("tcp", loopback(port))
		if err != nil {
			continue
		}
		defer listener.Close()
		ports = append(ports, port)
		if len(ports) == count {
			return ports, nil
		}
	}
	return nil, errors.New("found no free port on 127.0.0.1")
}
