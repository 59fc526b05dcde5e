package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func TestSandbox(t *testing.T) {
	s, err := Start(t.Context())
	check(t, err)
	defer s.Stop()
	t.Run("pods", func(t *testing.T) { testPods(t, s) })
	t.Run("audit", func(t *testing.T) { testAudit(t, s) })
	t.Run("service account", func(t *testing.T) { testServiceAccount(t, s) })
	t.Run("restart", func(t *testing.T) { testRestart(t, s) })
	t.Run("owner dies", func(t *testing.T) { testOwnerDies(t, s) })
}

func TestStartWithoutProgramsNamesMake(t *testing.T) {
	t.Setenv("HOPWISE_TOOLS", t.TempDir())
	if _, err := Start(t.Context()); err == nil || !strings.Contains(err.Error(), "make tools") {
		t.Fatalf("got %v", err)
	}
}

func testPods(t *testing.T, s *Sandbox) {
	cases := []struct {
		image   string
		restart corev1.RestartPolicy
		want    string
	}{
		{"web", "Always", "Running ready"},
		{"job", "Never", "Succeeded exit 0"},
		{"never-starts", "Always", `Pending ImagePullBackOff: Back-off pulling image "example/never-starts:1"`},
		{"job-fails", "Never", "Failed exit 1"},
		{"web-fails", "Always", "Running CrashLoopBackOff: back-off restarting failed container"},
		{"web-runs-5s", "Always", "Running ready"},
		{"job-runs-5s", "OnFailure", "Succeeded exit 0"},
		{"runs-forever", "Never", "Running ready"}, // last, so that it has had the time to end
	}
	pods := s.client.CoreV1().Pods("default")
	for _, c := range cases {
		_, err := pods.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: c.image},
			Spec:       corev1.PodSpec{RestartPolicy: c.restart, Containers: []corev1.Container{{Name: "main", Image: "example/" + c.image + ":1"}}},
		}, metav1.CreateOptions{})
		check(t, err)
	}
	for _, c := range cases {
		var pod *corev1.Pod
		eventually(t, c.want, func() string {
			var err error
			pod, err = pods.Get(t.Context(), c.image, metav1.GetOptions{})
			check(t, err)
			return describe(pod)
		})
		changed := pod.Status.Conditions[slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == "Ready" })]
		if ran := changed.LastTransitionTime.Sub(pod.Status.StartTime.Time); strings.Contains(c.image, "runs-5s") && ran < 5*time.Second {
			t.Errorf("%s ran for only %s", c.image, ran)
		}
	}
	log, err := pods.GetLogs("job-fails", &corev1.PodLogOptions{}).DoRaw(t.Context())
	if want := "log of main in default/job-fails\n"; err != nil || string(log) != want {
		t.Errorf("log: got %q, %v; want %q", log, err, want)
	}
	check(t, pods.DeleteCollection(t.Context(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(3600))}, metav1.ListOptions{}))
	eventually(t, "0 pods", func() string {
		list, err := pods.List(t.Context(), metav1.ListOptions{})
		check(t, err)
		return fmt.Sprint(len(list.Items), " pods")
	})
	wantNoPodDeletedTwice(t, s)
}

// wantNoPodDeletedTwice reads the server's own count, as kwok's requests are not audited.
func wantNoPodDeletedTwice(t *testing.T, s *Sandbox) {
	t.Helper()
	metrics, err := s.client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	check(t, err)
	deletes := regexp.MustCompile(`apiserver_request_total\{code="(\d+)".*resource="pods",scope="resource".*verb="DELETE"`)
	var codes []string
	for _, match := range deletes.FindAllStringSubmatch(string(metrics), -1) {
		codes = append(codes, match[1])
	}
	if !slices.Equal(codes, []string{"200"}) {
		t.Errorf("the deletes of pods were answered with %v, want only 200", codes)
	}
}

func describe(pod *corev1.Pod) string {
	for _, status := range pod.Status.ContainerStatuses {
		switch state := status.State; {
		case status.Ready:
			return fmt.Sprint(pod.Status.Phase, " ready")
		case state.Waiting != nil:
			return fmt.Sprintf("%s %s: %s", pod.Status.Phase, state.Waiting.Reason, state.Waiting.Message)
		case state.Terminated != nil:
			return fmt.Sprint(pod.Status.Phase, " exit ", state.Terminated.ExitCode)
		}
	}
	return string(pod.Status.Phase)
}

func testAudit(t *testing.T, s *Sandbox) {
	ctx := t.Context()
	config := userConfig(t, s, "Test/a user")
	client := kubernetes.NewForConfigOrDie(config)
	maps := client.CoreV1().ConfigMaps("default")
	watch, err := maps.Watch(ctx, metav1.ListOptions{})
	check(t, err)
	defer watch.Stop()
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}
	dry := []string{metav1.DryRunAll}
	_, _ = maps.Create(ctx, settings, metav1.CreateOptions{DryRun: dry})
	_, _ = maps.Create(ctx, settings, metav1.CreateOptions{})
	_ = maps.Delete(ctx, "settings", metav1.DeleteOptions{DryRun: dry})
	_, _ = client.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx,
		&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: "default"}}, metav1.CreateOptions{})
	config.Impersonate.UserName = "nobody"
	_ = kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default").Delete(ctx, "settings", metav1.DeleteOptions{})
	wantAudit(t, s, "Test/a user",
		"watch configmaps/ 200", "create configmaps/settings 201", "create configmaps/settings 201 write",
		"delete configmaps/settings 200", "create selfsubjectrulesreviews/ 201", "delete configmaps/settings 403 write nobody")
	wantAudit(t, s, "sandbox-admin")
}

func testServiceAccount(t *testing.T, s *Sandbox) {
	token, err := s.client.CoreV1().ServiceAccounts("default").CreateToken(t.Context(), "default", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	check(t, err)
	config := rest.AnonymousClientConfig(s.Config())
	config.BearerToken = token.Status.Token
	_, _ = kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("default").List(t.Context(), metav1.ListOptions{})
	wantAudit(t, s, "system:serviceaccount:default:default", "list secrets/ 403")
}

func testRestart(t *testing.T, s *Sandbox) {
	nodes := kubernetes.NewForConfigOrDie(userConfig(t, s, "restarter")).CoreV1().Nodes()
	_, err := nodes.Get(t.Context(), "node-1", metav1.GetOptions{})
	check(t, err)
	wantAudit(t, s, "restarter", "get nodes/node-1 200")
	check(t, s.RestartAPIServer(t.Context()))
	_, err = nodes.Get(t.Context(), "node-3", metav1.GetOptions{})
	check(t, err)
	wantAudit(t, s, "restarter", "get nodes/node-1 200", "get nodes/node-3 200")
}

// testOwnerDies does what the kernel does for a killed process: it closes the pipe.
func testOwnerDies(t *testing.T, s *Sandbox) {
	check(t, s.processes.lifeline.Close())
	check(t, s.processes.guard.Wait())
	for name, p := range s.processes.running {
		eventually(t, name+" ended: true", func() string {
			return fmt.Sprint(name, " ended: ", errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone))
		})
	}
	if _, err := os.Stat(s.dir); !os.IsNotExist(err) {
		t.Errorf("%s is left: %v", s.dir, err)
	}
}

func userConfig(t *testing.T, s *Sandbox, user string) *rest.Config {
	t.Helper()
	path, err := s.Kubeconfig(user)
	check(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", path)
	check(t, err)
	return config
}

func wantAudit(t *testing.T, s *Sandbox, user string, want ...string) {
	t.Helper()
	requests, err := s.Audit(user)
	check(t, err)
	var got []string
	for _, r := range requests {
		line := fmt.Sprintf("%s %s/%s %d", r.Verb, r.Resource, r.Name, r.Code)
		if r.IsWrite() {
			line += " write"
		}
		got = append(got, strings.TrimSpace(line+" "+r.ImpersonatedUser))
	}
	if !slices.Equal(got, want) {
		t.Errorf("requests of %s:\n got %q\nwant %q", user, got, want)
	}
}

func eventually(t *testing.T, want string, get func() string) {
	t.Helper()
	var got string
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 40*time.Second, true, func(context.Context) (bool, error) {
		got = get()
		return got == want, nil
	})
	if err != nil {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
