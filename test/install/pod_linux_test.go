package install

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// runPod does the kubelet's part for one pod of a Deployment in the state
// namespace, and returns once the pod's probes pass. Root is the unpacked image.
func runPod(w *h.World, deployment, root string, image v1.Config) {
	found, err := kubernetes.NewForConfigOrDie(w.Sandbox.Config()).AppsV1().Deployments(w.State).Get(context.Background(), deployment, metav1.GetOptions{})
	w.Must(err)
	pod := found.Spec.Template.Spec
	container := pod.Containers[0]
	address := freeAddress(w)
	env, args := expand(w, container)
	listen := slices.Index(args, fmt.Sprintf("--listen=:%d", container.Ports[0].ContainerPort))
	if listen < 0 {
		w.T.Fatalf("none of %q listens on the container's port", args)
	}
	args[listen] = "--listen=" + address

	log, err := os.Create(file(w, nil))
	w.Must(err)
	cmd := exec.Command(image.Entrypoint[0], args...)
	cmd.Env = append(env, image.Env...)
	cmd.Dir = image.WorkingDir
	cmd.Stdout = log
	cmd.Stderr = log
	token := strings.TrimSpace(w.Kubectl("create", "token", "-n", w.State, pod.ServiceAccountName))
	if os.Geteuid() == 0 {
		confine(w, cmd, root, image.User, token)
	} else {
		runAsSelf(w, cmd, root, token)
	}
	w.Must(cmd.Start())
	w.T.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // Wait reports one that has already ended.
		if err := cmd.Wait(); err != nil || w.T.Failed() {
			w.T.Errorf("the agent ended with %v:\n%s", err, read(w, log.Name()))
		}
		w.Must(log.Close())
	})
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		w.Eventually(func() error { return answers("http://" + address + probe.HTTPGet.Path) })
	}
}

// expand returns a container's variables, and its arguments with them filled in.
func expand(w *h.World, container corev1.Container) (env, args []string) {
	var pairs []string
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			variable.Value = w.State
		case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
			variable.Value = fmt.Sprint(container.Resources.Limits.Memory().Value())
		default:
			w.T.Fatalf("this test cannot fill in %s", variable.Name)
		}
		env = append(env, variable.Name+"="+variable.Value)
		pairs = append(pairs, "$("+variable.Name+")", variable.Value)
	}
	for _, arg := range container.Args {
		args = append(args, strings.NewReplacer(pairs...).Replace(arg))
	}
	return env, args
}

// confine makes the image the process's whole file system, with the token where a pod has it.
func confine(w *h.World, cmd *exec.Cmd, root, user, token string) {
	api := w.Sandbox.Config()
	id := &syscall.Credential{}
	_, err := fmt.Sscanf(user, "%d:%d", &id.Uid, &id.Gid)
	w.Must(err)
	if id.Uid == 0 {
		w.T.Fatal("the image's user is root")
	}
	account := filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount")
	w.Must(os.MkdirAll(account, 0o755))
	for name, content := range map[string]string{"token": token, "ca.crt": string(api.CAData), "namespace": w.State} {
		w.Must(os.WriteFile(filepath.Join(account, name), []byte(content), 0o644))
	}
	server, err := url.Parse(api.Host)
	w.Must(err)
	cmd.Env = append(cmd.Env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port())
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: id, Pdeathsig: syscall.SIGKILL}
}

// runAsSelf is for a user who may not chroot. The token comes in a kubeconfig.
func runAsSelf(w *h.World, cmd *exec.Cmd, root, token string) {
	api := w.Sandbox.Config()
	kubeconfig := filepath.Join(root, "kubeconfig")
	tmp := filepath.Join(root, "tmp")
	w.Must(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": {Server: api.Host, CertificateAuthorityData: api.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod"}},
		CurrentContext: "pod",
	}, kubeconfig))
	cmd.Path = filepath.Join(root, cmd.Path)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig, "HOME="+tmp, "TMPDIR="+tmp)
}

func freeAddress(w *h.World) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	defer listener.Close()
	return listener.Addr().String()
}

func answers(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	return nil
}
