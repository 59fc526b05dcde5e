// Package cluster is the connection to one API server.
package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Client reaches a cluster as one user. It is safe for concurrent use.
type Client struct {
	Config  *rest.Config
	HTTP    *http.Client
	Dynamic dynamic.Interface
	Kinds   *Kinds
	// Concurrency is the most requests that are in flight at once. Watches do not count.
	Concurrency int

	throttle *throttle
}

// Connect makes a client, and sends no request.
func Connect(config *rest.Config, concurrency int) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // The server's own flow control answers 429, which the throttle acts on.
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.DisableCompression = true
	plain, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	throttle := newThrottle(concurrency)
	base := throttle.observe(plain.Transport)
	finder, err := discovery.NewDiscoveryClientForConfigAndClient(config, &http.Client{Transport: base, Timeout: requestTimeout})
	if err != nil {
		return nil, err
	}
	c := &Client{Config: config, Kinds: &Kinds{Discovery: finder}, Concurrency: concurrency, throttle: throttle}
	return c.withTransport(retryRefusedAfterOutage(retryFillingCache(skipWarnings(base)))), nil
}

// As returns a client that has only the rights of the service account NAMESPACE/NAME.
func (c *Client) As(serviceAccount string) *Client {
	namespace, name, _ := strings.Cut(serviceAccount, "/")
	user := transport.ImpersonationConfig{UserName: "system:serviceaccount:" + namespace + ":" + name}
	return c.withTransport(transport.NewImpersonatingRoundTripper(user, c.HTTP.Transport))
}

func (c *Client) withTransport(transport http.RoundTripper) *Client {
	next := *c
	next.HTTP = &http.Client{Transport: transport}
	config := dynamic.ConfigFor(c.Config)
	config.GroupVersion = nil
	config.NegotiatedSerializer = Quickly(config.NegotiatedSerializer)
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, next.HTTP)
	if err != nil {
		panic(fmt.Sprintf("a configuration that discovery accepted: %v", err))
	}
	next.Dynamic = dynamic.New(client)
	return &next
}

// Resource returns the client for a kind. An empty version means the preferred version.
func (c *Client) Resource(ctx context.Context, kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	mapping, err := c.Kinds.Find(ctx, kind)
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	return c.Dynamic.Resource(mapping.Resource).Namespace(namespace), nil
}

// User returns the name that the server knows the client by, or "" if it does not say.
func (c *Client) User(ctx context.Context) string {
	kind := schema.GroupVersionKind{Group: "authentication.k8s.io", Version: "v1", Kind: "SelfSubjectReview"}
	question := &unstructured.Unstructured{}
	question.SetGroupVersionKind(kind)
	answer, err := c.Dynamic.Resource(kind.GroupVersion().WithResource("selfsubjectreviews")).Create(ctx,
		question, metav1.CreateOptions{})
	if err != nil {
		return ""
	}
	return object.Text(answer.Object, "status", "userInfo", "username")
}
