package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (s *Sandbox) addNodes(ctx context.Context) error {
	logPort := s.logServer.Listener.Addr().(*net.TCPAddr).Port
	for _, name := range []string{"node-1", "node-2", "node-3"} {
		if _, err := s.client.CoreV1().Nodes().Create(ctx, readyNode(name, logPort), metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func readyNode(name string, kubeletPort int) *corev1.Node {
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("1k"),
		corev1.ResourceMemory:           resource.MustParse("4Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("4Ti"),
		corev1.ResourcePods:             resource.MustParse("10k"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH,
		}},
		Status: corev1.NodeStatus{
			Capacity:        room,
			Allocatable:     room,
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(kubeletPort)}},
		},
	}
}

// startLogServer answers the API server's requests to a kubelet for logs.
func startLogServer() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		line := fmt.Sprintf("log of %s in %s/%s\n", r.PathValue("container"), r.PathValue("namespace"), r.PathValue("pod"))
		_, _ = io.WriteString(w, line)
	})
	return httptest.NewTLSServer(mux)
}
