package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Restore puts an object straight into etcd, as restoring a snapshot does. So it
// keeps its UID, generation, status and field managers, which a create would set anew.
func (s *Sandbox) Restore(ctx context.Context, u *unstructured.Unstructured) error {
	value, err := u.MarshalJSON()
	if err != nil {
		return err
	}
	body, err := json.Marshal(map[string][]byte{"key": []byte(etcdKey(u)), "value": value})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+loopback(s.etcdPort)+"/v3/kv/put", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		answer, _ := io.ReadAll(response.Body)
		return fmt.Errorf("restoring %s: %s: %s", etcdKey(u), response.Status, answer)
	}
	return nil
}

// etcdKey holds for CRDs, custom resources and most built-in kinds, but not for Services or Nodes.
func etcdKey(u *unstructured.Unstructured) string {
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	builtIn := !strings.Contains(resource.Group, ".") || strings.HasSuffix(resource.Group, ".k8s.io")
	if builtIn && resource.Group != "apiextensions.k8s.io" {
		resource.Group = ""
	}
	return path.Join("/registry", resource.Group, resource.Resource, u.GetNamespace(), u.GetName())
}
