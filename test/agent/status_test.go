package agent

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

func TestStatusWatch(t *testing.T) {
	r := shop(t)
	watch := r.Start("hopwise", "status", "shop", "--watch")
	watch.Await("nothing is installed")
	for _, version := range []string{"1.0.0", "2.0.0"} {
		ask(r, version)
		r.Apply(0)
		watch.Await(version + "    " + version + "   Ready")
	}
	watch.Signal(os.Interrupt).Want(0)
}

func TestStatusOfAllContexts(t *testing.T) {
	r := shop(t)
	r.Apply(0)
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	config, err := clientcmd.LoadFromFile(r.Kubeconfig)
	r.Must(err)
	config.Clusters["down"] = &api.Cluster{Server: down.URL}
	config.Contexts = map[string]*api.Context{"eu": config.Contexts[config.CurrentContext], "us": {Cluster: "down"}}
	config.CurrentContext = ""
	file := filepath.Join(t.TempDir(), "kubeconfig")
	r.Must(clientcmd.WriteToFile(*config, file))

	r.Run("status", "--all-contexts", "--kubeconfig", file).Want(0, "CONTEXT  shop\neu       1.0.0 Ready\nus       unreachable\n\nus: ")
	var got struct {
		Clusters []struct {
			Context, Error string
			Products       []struct{ Version string }
		}
	}
	r.Must(json.Unmarshal([]byte(r.Run("status", "--all-contexts", "--kubeconfig", file, "-o", "json").Want(0).Out), &got))
	if c := got.Clusters; len(c) != 2 || c[0].Products[0].Version != "1.0.0" || c[1].Error == "" {
		t.Errorf("got %+v", got)
	}
	r.Run("status", "--all-contexts", "--watch").Want(2)
}
