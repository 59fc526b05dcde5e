// Package store keeps records in the cluster that they are about: the Installations, and the Secrets that they name.
package store

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// Format is the number of the stored format. Raise it with any change that an older Hopwise would misread or drop, and
// teach the record to read the previous format.
const Format = 3

// DefaultNamespace holds the state unless another namespace is named.
const DefaultNamespace = "hopwise-system"

// Unusual returns a state namespace if a command has to name it, and "" if it is the default.
func Unusual(namespace string) string {
	if namespace == DefaultNamespace {
		return ""
	}
	return namespace
}

//go:embed installations.yaml
var definition []byte

var (
	installations = schema.GroupVersionResource{Group: "hopwise.dev", Version: "v1", Resource: "installations"}
	secrets       = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	definitions   = schema.GroupVersionResource{Group: object.CRD.Group, Version: "v1", Resource: "customresourcedefinitions"}
)

// Store is the state in one namespace of one cluster.
type Store struct {
	// hopwiseVersion is the version of Hopwise that Define was last given.
	hopwiseVersion version.Version
	Namespace      string

	client        *cluster.Client
	installations dynamic.ResourceInterface
	secrets       corev1.SecretInterface
	// secretMetadata reads the same Secrets without their data.
	secretMetadata metadata.ResourceInterface
}

// New returns the store in a namespace, and sends no request.
func New(client *cluster.Client, namespace string) (*Store, error) {
	core, err := corev1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return nil, err
	}
	metadataClient, err := metadata.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return nil, err
	}
	return &Store{
		Namespace: namespace, client: client, installations: client.Dynamic.Resource(installations).Namespace(namespace),
		secrets: core.Secrets(namespace), secretMetadata: metadataClient.Resource(secrets).Namespace(namespace),
	}, nil
}

// Define creates the Installation's CRD, or brings it up to this Hopwise's format.
func (s *Store) Define(ctx context.Context, own version.Version) error {
	s.hopwiseVersion = own
	return s.define(ctx)
}

func (s *Store) define(ctx context.Context) error {
	own := s.hopwiseVersion
	crd := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(definition, crd); err != nil {
		return err
	}
	digest := object.Digest(definition)
	crd.SetAnnotations(map[string]string{formatLabel: strconv.Itoa(Format), schemaAnnotation: digest, writerAnnotation: own.String()})
	resource := s.client.Dynamic.Resource(definitions)
	live, err := resource.Get(ctx, crd.GetName(), metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		return nil // With narrow rights, someone else has installed the CRD.
	}
	if err == nil {
		marks := live.GetAnnotations()
		format, _ := strconv.Atoi(marks[formatLabel])
		writer, _ := version.Parse(marks[writerAnnotation])
		ofNewerHopwise := format > Format || (!writer.IsZero() && writer.Compare(own) > 0)
		if ofNewerHopwise || marks[schemaAnnotation] == digest {
			return nil
		}
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	exists := err == nil
	_, err = resource.Apply(ctx, crd.GetName(), crd, metav1.ApplyOptions{FieldManager: object.ActionManager, Force: true})
	if exists && apierrors.IsForbidden(err) {
		return nil // The record fits the older schema. Only the status's newer fields are then not kept.
	}
	if err != nil {
		return fmt.Errorf("defining %s: %w", crd.GetName(), err)
	}
	return wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := s.installations.List(ctx, metav1.ListOptions{Limit: 1})
		return err == nil, nil
	})
}

// List returns the Installations, sorted by name. A cluster that Hopwise has never written to has no Installations.
func (s *Store) List(ctx context.Context) ([]*api.Installation, error) {
	list, err := s.installations.List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	all := make([]*api.Installation, len(list.Items))
	for i := range list.Items {
		if all[i], err = decode(&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Get returns an Installation, or nil if there is none.
func (s *Store) Get(ctx context.Context, name string) (*api.Installation, error) {
	u, err := s.installations.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decode(u)
}

// Watch calls changed with all the Installations, by name, at first and after each change, until ctx ends.
func (s *Store) Watch(ctx context.Context, changed func([]*api.Installation)) {
	known := map[string]*api.Installation{}
	cluster.WatchAll(ctx, s.installations, metav1.ListOptions{}, func(objects map[string]*unstructured.Unstructured) {
		all := make([]*api.Installation, 0, len(objects))
		next := map[string]*api.Installation{}
		for name, u := range objects {
			next[name] = known[name]
			if next[name] == nil || next[name].ResourceVersion != u.GetResourceVersion() {
				next[name], _ = decode(u) // An unreadable Installation is reported when its record is opened.
			}
			if next[name] != nil {
				all = append(all, next[name])
			}
		}
		known = next
		slices.SortFunc(all, func(a, b *api.Installation) int { return strings.Compare(a.Name, b.Name) })
		changed(all)
	})
}

// Steer changes an Installation's spec. Fields that this Hopwise does not know stay as they are.
func (s *Store) Steer(ctx context.Context, name string, change func(*api.Installation) error) (result *api.Installation, err error) {
	backoff := wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.2, Jitter: 0.5}
	err = retry.RetryOnConflict(backoff, func() error {
		u, err := s.installations.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if result, err = decode(u); err != nil {
			return err
		}
		if err := change(result); err != nil {
			return err
		}
		result, err = s.patchSpec(ctx, result)
		return err
	})
	return result, err
}

// Delete deletes an Installation and its record, and nothing else.
func (s *Store) Delete(ctx context.Context, name string) error {
	if err := s.installations.Delete(ctx, name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return s.secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: recordLabel + "=" + name})
}

func decode(u *unstructured.Unstructured) (*api.Installation, error) {
	installation := &api.Installation{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, installation); err != nil {
		return nil, fmt.Errorf("reading the Installation %s: %w", u.GetName(), err)
	}
	installation.ManagedFields = nil
	return installation, nil
}

// These annotations of the CRD hold a digest of its schema, and the version of the Hopwise that wrote it.
const (
	schemaAnnotation = "hopwise.dev/schema"
	writerAnnotation = "hopwise.dev/written-by"
)
