package applier

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/rest"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// failures keeps the server's own answer to each apply that fails. cli-utils passes on only the answer's text, which is
// not enough to tell an outage from an immutable field.
type failures struct {
	client *cluster.Client
	last   sync.Map
}

func (f *failures) cause(id object.ID, reported error) error {
	if err, ok := f.last.Load(id); ok {
		return err.(error)
	}
	return reported
}

func (f *failures) clientFor(mapping *meta.RESTMapping) (resource.RESTClient, error) {
	config := *f.client.Config
	config.ContentConfig = resource.UnstructuredPlusDefaultContentConfig()
	config.NegotiatedSerializer = cluster.Quickly(config.NegotiatedSerializer)
	config.GroupVersion = new(mapping.Resource.GroupVersion())
	config.APIPath = "/apis"
	if mapping.Resource.Group == "" {
		config.APIPath = "/api"
	}
	return rest.RESTClientForConfigAndClient(&config, &http.Client{Transport: recorder{f, mapping}})
}

type recorder struct {
	*failures
	mapping *meta.RESTMapping
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.client.HTTP.Transport.RoundTrip(request)
	if err != nil {
		// Wrap the error as http.Client does, so that a request that was cut off is not taken for a refusal.
		r.last.Store(r.target(request), error(&url.Error{Op: request.Method, URL: request.URL.Path, Err: err}))
		return nil, err
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	body := cluster.Peek(response)
	refusal := &apierrors.StatusError{}
	if json.Unmarshal(body, &refusal.ErrStatus) != nil || refusal.ErrStatus.Code == 0 {
		refusal = apierrors.NewGenericServerResponse(response.StatusCode, request.Method, schema.GroupResource{}, "",
			string(body), 0, true)
	}
	r.last.Store(r.target(request), error(refusal))
	return response, nil
}

// target returns the ID of the object that a request is for. The request's path ends in [NAMESPACE/]RESOURCE/NAME.
func (r recorder) target(request *http.Request) object.ID {
	path := strings.Split(request.URL.Path, "/")
	kind := r.mapping.GroupVersionKind
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Name: path[len(path)-1]}
	if r.mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		id.Namespace = path[len(path)-3]
	}
	return id
}
