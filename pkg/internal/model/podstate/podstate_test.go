package podstate

import (
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// pod has the native sidecar proxy, and the containers main and second.
func pod(t *testing.T, restartPolicy, status string) *corev1.Pod {
	t.Helper()
	p := &corev1.Pod{}
	text := `{spec: {nodeName: a, restartPolicy: ` + restartPolicy + `, initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}],
	  containers: [{name: main, image: "app:2"}, {name: second, image: "second:1"}]}, status: {` + status + `}}`
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "\t", " ")), p); err != nil {
		t.Fatal(err)
	}
	return p
}

func mainIs(state string) string {
	return "containerStatuses: [{name: main, image: other, " + state + "}]"
}

func TestStarted(t *testing.T) {
	const unknown = "{terminated: {exitCode: 137, reason: ContainerStatusUnknown}}"
	for status, want := range map[string]bool{
		"phase: Pending":                  false,
		"phase: Failed, reason: OutOfcpu": false,
		"phase: Succeeded":                true,
		mainIs("state: {waiting: {reason: CreateContainerConfigError}}"):               false,
		mainIs("state: {terminated: {exitCode: 128, reason: StartError}}"):             false,
		mainIs("state: " + unknown):                                                    false,
		mainIs("state: " + unknown + ", lastState: " + unknown):                        true,
		mainIs("state: " + unknown + ", containerID: x"):                               true,
		mainIs("state: {terminated: {exitCode: 1}}"):                                   true,
		mainIs("state: {waiting: {}}, lastState: {terminated: {exitCode: 1}}"):         true,
		"initContainerStatuses: [{name: proxy, state: {running: {}}}], phase: Pending": true,
	} {
		if got := Started(pod(t, "Never", status)); got != want {
			t.Errorf("%s: got %t", status, got)
		}
	}
}

func TestCause(t *testing.T) {
	const killedSidecar = "initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 143}}}], "
	for name, c := range map[string]struct{ policy, status, text, log string }{
		"not the sidecar's end": {
			"Never", killedSidecar + mainIs("state: {terminated: {exitCode: 3}}"), "main exited with code 3 (image app:2)", "main",
		},
		"success beside a killed sidecar": {"Never", "phase: Succeeded, " + killedSidecar + mainIs("state: {terminated: {exitCode: 0}}"), "", ""},
		"a sidecar that cannot start": {
			"Never", "initContainerStatuses: [{name: proxy, state: {waiting: {reason: ErrImagePull}}}], " + mainIs("state: {waiting: {reason: PodInitializing}}"),
			"ErrImagePull (image proxy:1)", "",
		},
		"an ordinary sidecar after a failure": {
			"Never", "containerStatuses: [{name: second, state: {running: {}}}, {name: main, state: {terminated: {exitCode: 3}}}]",
			"code 3 (image app:2), but second still runs after main", "main",
		},
		"an ordinary sidecar after a success": {
			"Never", "containerStatuses: [{name: second, state: {running: {}}}, {name: main, state: {terminated: {exitCode: 0}}}]",
			"second still runs after main", "",
		},
		"a crash loop": {
			"Always", mainIs("state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}"),
			"CrashLoopBackOff: the container main exited with code 137, OOMKilled", "main",
		},
		"a server that ends well": {"Always", mainIs("state: {terminated: {exitCode: 0}}"), "exited with code 0", "main"},
		"an old crash":            {"Always", mainIs("ready: true, state: {running: {}}, lastState: {terminated: {exitCode: 1}}"), "", ""},
		"evicted":                 {"Always", "phase: Failed, reason: Evicted, message: low on memory", "Evicted: low on memory", ""},
	} {
		got := CauseOf(pod(t, c.policy, c.status))
		if !strings.Contains(got.Text, c.text) || (c.text == "") != (got.Text == "") || got.Log != c.log {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestPull(t *testing.T) {
	const second = "containerStatuses: [{name: second, state: {terminated: {exitCode: 128, reason: StartError}}}, {name: main, "
	for state, want := range map[string][2]int{
		"ContainerCreating": {1, 0}, "CreateContainerConfigError": {0, 0}, "ErrImagePull": {0, 1}, "InvalidImageName": {0, 1},
	} {
		got := PullOf(pod(t, "Never", second+"state: {waiting: {reason: "+state+"}}}]"))
		if len(got.Pending) != want[0] || len(got.Failed) != want[1] || got.Unplaced != "" {
			t.Errorf("%s: got %+v", state, got)
		}
	}
	if got := PullOf(pod(t, "Never", "phase: Failed, message: full")); !strings.Contains(got.Unplaced, "full") {
		t.Errorf("got %+v", got)
	}
}

func TestCrashLoopEndsAfterALongerRun(t *testing.T) {
	p := pod(t, "Always", mainIs(`ready: true, restartCount: 2, state: {running: {startedAt: "2026-01-01T00:04:00Z"}},
	  lastState: {terminated: {exitCode: 1, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-01T00:03:00Z"}}`))
	for minute, want := range map[int]bool{4: true, 9: true, 10: false} {
		now := time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC)
		if got := Summarize(p, now).KeepsRestarting(now); got != want {
			t.Errorf("at minute %d: got %t", minute, got)
		}
	}
}

func TestReplacing(t *testing.T) {
	now := time.Unix(1000, 0)
	ready := Summary{Ready: true}
	young := Summary{Created: now}
	old := Summary{Created: now.Add(-StartupTime)}
	for name, c := range map[string]struct {
		pods []Summary
		want bool
	}{
		"a new one":            {[]Summary{ready, young}, true},
		"one that stops":       {[]Summary{ready, {Stopping: true}}, true},
		"no other is ready":    {[]Summary{young}, false},
		"one that takes long":  {[]Summary{ready, old}, false},
		"a new one that fails": {[]Summary{ready, {Created: now, Restarts: 1}}, false},
	} {
		if got, _ := Replacing(c.pods, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestSecrets(t *testing.T) {
	p := &corev1.Pod{}
	err := yaml.UnmarshalStrict([]byte(`spec:
  initContainers: [{envFrom: [{secretRef: {name: a}}, {configMapRef: {name: x}}]}]
  containers: [{env: [{name: P, valueFrom: {secretKeyRef: {name: b, key: k}}}]}]
  volumes: [{secret: {secretName: c, optional: true}}, {projected: {sources: [{secret: {name: d}}, {secret: {name: a}}]}}]`), p)
	if got := Secrets(p); err != nil || !maps.Equal(got, map[string]bool{"a": true, "b": true, "c": false, "d": true}) {
		t.Errorf("got %v, %v", got, err)
	}
}
