package images

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

func TestAnImageFromTheClustersVariablesIsMissing(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, " +
		"spec: {containers: [{name: a, image: '%s'}, {name: b, image: 'quay.io/db:${known}'}]}}"
	const entry = "products: {shop: {version: 1.0.0, substitute: true, vars: {known: v1}, varsFrom: [{configMap: site}]}}"
	for written, named := range map[string]string{
		"${registry}/web:${tag}": "${registry}/web:${tag}",
		"quay.io/web:${tag#v}":   "quay.io/web:${tag}",
		"quay.io/web@${digest}":  "quay.io/web@${digest}",
		"${WEB_IMAGE}":           "${WEB_IMAGE}",
	} {
		repository := offline.Open(fstest.MapFS{
			"releases/shop/1.0.0/a.yaml": {Data: fmt.Appendf(nil, pod, written)},
			"clusters/prod.yaml":         {Data: []byte(entry)},
		})
		clusters, err := repository.Clusters()
		if err != nil {
			t.Fatal(err)
		}
		list, err := Of(t.Context(), Request{Repository: repository, Clusters: clusters})
		if err != nil || len(list.Images) != 1 || list.Images[0].Image != "quay.io/db:v1" {
			t.Errorf("%s: got %v, %v", written, list.Images, err)
		}
		if !strings.Contains(fmt.Sprint(list.Err), named+" is made from variables") {
			t.Errorf("%s: got %v", written, list.Err)
		}
	}
}
