package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// convert is a conversion webhook for a Widget, whose one field is size in v1alpha1 and count in v1.
func convert(out http.ResponseWriter, r *http.Request) {
	var review struct {
		Request struct {
			UID, DesiredAPIVersion string
			Objects                []map[string]any
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(out, err.Error(), http.StatusBadRequest)
		return
	}
	request := review.Request
	from := "count"
	to := "size"
	if strings.HasSuffix(request.DesiredAPIVersion, "/v1") {
		from, to = to, from
	}
	for _, widget := range request.Objects {
		if spec, ok := widget["spec"].(map[string]any); ok {
			widget["spec"] = map[string]any{to: spec[from]}
		}
		widget["apiVersion"] = request.DesiredAPIVersion
	}
	out.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(out).Encode(map[string]any{ // The API server reports an answer that does not arrive.
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview",
		"response": map[string]any{"uid": request.UID, "convertedObjects": request.Objects, "result": map[string]any{"status": "Success"}},
	})
}

func TestStoredObjectsAreRewrittenThroughAWebhook(t *testing.T) {
	w := world(t)
	server := httptest.NewTLSServer(http.HandlerFunc(convert))
	t.Cleanup(server.Close)
	bundle := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	conversion := fmt.Sprintf("conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}, scope:", server.URL, bundle)
	const sized, counted = "{type: object, properties: {size: {type: integer}}}", "{type: object, properties: {count: {type: integer}}}"
	w.Release("shop/1.0.0", "", h.CRD(sized, "v1alpha1"))
	w.Release("shop/1.5.0", "", strings.Replace(h.CRD(sized, "v1", "v1alpha1"), sized, counted, 1))
	w.Edit("releases/shop/1.5.0/objects.yaml", "scope:", conversion)
	w.Release("shop/2.0.0", "", h.CRD(counted, "v1"))
	installed(w)
	w.Create(h.Widget("v1alpha1", "mine", "{size: 3}"))

	w.Apply(0)
	w.Took("shop", "install 1.0.0", "upgrade 1.5.0", "upgrade 2.0.0")
	w.Has(h.CRDs, h.WidgetCRD, "spec.conversion.strategy", "None")
	w.Has(h.Widgets("v1"), "mine", "spec", "map[count:3]")
	w.Create(h.Widget("v1", "mine", "{count: 3}"))
}

func TestHopThatMendsAWebhookIsNotStoppedByIt(t *testing.T) {
	w := world(t)
	server := httptest.NewTLSServer(http.HandlerFunc(convert))
	t.Cleanup(server.Close)
	bundle := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	const spec = "{type: object, properties: {size: {type: integer}, count: {type: integer}}}"
	conversion := fmt.Sprintf("conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}, scope:", server.URL, bundle)
	definition := strings.Replace(h.CRD(spec, "v1", "v1alpha1"), "scope:", conversion, 1)
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+v, "components: [{name: operator, path: operator.yaml}, {name: widgets, path: widgets.yaml}]")
		w.Write("releases/shop/"+v+"/operator.yaml", definition+"\n---\n"+h.ConfigMap("operator", v))
		w.Write("releases/shop/"+v+"/widgets.yaml", h.Widget("v1alpha1", "mine", "{size: 3}"))
	}
	installed(w)
	w.Patch(h.CRDs, h.WidgetCRD, "spec: {conversion: {webhook: {clientConfig: {url: 'https://127.0.0.1:1'}}}}")
	w.Run("apply", "--dry-run").Want(0)
	w.Apply(0, "Ready at 2.0.0")
}
