package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Kinds knows which kinds the server serves. An aggregated API that is down is an error only for callers that ask for
// one of its kinds.
type Kinds struct {
	Discovery *discovery.DiscoveryClient

	refreshing sync.Mutex
	latest     atomic.Pointer[Served]
}

// Served is one answer from discovery.
type Served struct {
	// Version is the server's version, as the server reports it.
	Version string
	// Namespaced has an entry for every kind, which is true if the kind's objects have a namespace.
	Namespaced map[schema.GroupVersionKind]bool
	// Down has the versions of groups that do not answer.
	Down []schema.GroupVersion

	asked    time.Time
	mappings map[schema.GroupVersionKind]*meta.RESTMapping
	down     map[string]error
}

// Served returns the latest answer from discovery. It asks the server only if there is no answer yet.
func (k *Kinds) Served(ctx context.Context) (*Served, error) {
	if served := k.latest.Load(); served != nil {
		return served, nil
	}
	return k.Since(ctx, time.Time{})
}

// Refresh returns an answer that is no older than the call.
func (k *Kinds) Refresh(ctx context.Context) (*Served, error) {
	return k.Since(ctx, time.Now())
}

// Find returns the mapping of a kind. It asks the server again before it says that there is no such kind.
func (k *Kinds) Find(ctx context.Context, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	served, err := k.Served(ctx)
	if err == nil && served.mappings[kind] == nil {
		served, err = k.Refresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	return served.Mapping(kind)
}

// Since returns an answer that was asked for after a moment.
func (k *Kinds) Since(ctx context.Context, moment time.Time) (*Served, error) {
	k.refreshing.Lock()
	defer k.refreshing.Unlock()
	if served := k.latest.Load(); served != nil && served.asked.After(moment) {
		return served, nil
	}
	served, err := k.ask(ctx)
	if err == nil {
		k.latest.Store(served)
	}
	return served, err
}

func (k *Kinds) ask(ctx context.Context) (*Served, error) {
	served := &Served{
		asked:      time.Now(),
		Namespaced: map[schema.GroupVersionKind]bool{},
		mappings:   map[schema.GroupVersionKind]*meta.RESTMapping{},
		down:       map[string]error{},
	}
	var version errgroup.Group
	version.Go(func() error {
		info, err := k.Discovery.ServerVersionWithContext(ctx)
		if err == nil {
			served.Version = info.GitVersion
		}
		return err
	})
	_, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, k.Discovery)
	if err := version.Wait(); err != nil {
		return nil, err
	}
	if partial := (*discovery.ErrGroupDiscoveryFailed)(nil); errors.As(err, &partial) {
		for version, cause := range partial.Groups {
			served.Down = append(served.Down, version)
			served.down[version.Group] = cause
		}
	} else if err != nil {
		return nil, err
	}
	for _, list := range lists {
		served.add(list)
	}
	return served, nil
}

// add notes the kinds of one version of a group. A group's versions must be added in the order of the server's
// preference.
func (s *Served) add(list *metav1.APIResourceList) {
	version, err := schema.ParseGroupVersion(list.GroupVersion)
	if err != nil {
		return
	}
	for _, resource := range list.APIResources {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		kind := version.WithKind(resource.Kind)
		mapping := &meta.RESTMapping{Resource: version.WithResource(resource.Name), GroupVersionKind: kind, Scope: meta.RESTScopeRoot}
		if resource.Namespaced {
			mapping.Scope = meta.RESTScopeNamespace
		}
		s.Namespaced[kind] = resource.Namespaced
		s.mappings[kind] = mapping
		if preferred := kind.GroupKind().WithVersion(""); s.mappings[preferred] == nil {
			s.mappings[preferred] = mapping
		}
	}
}

// Mapping returns the mapping of a kind. An empty version means the preferred version.
func (s *Served) Mapping(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	if mapping := s.mappings[kind]; mapping != nil {
		return mapping, nil
	}
	if cause := s.down[kind.Group]; cause != nil {
		return nil, apierrors.NewServiceUnavailable(fmt.Sprintf("the API %s is down: %v", kind.Group, cause))
	}
	missing := &meta.NoKindMatchError{GroupKind: kind.GroupKind()}
	if kind.Version != "" {
		missing.SearchedVersions = []string{kind.Version}
	}
	return nil, missing
}

// Nearest is like Mapping, but takes the preferred version if the requested version is not served.
func (s *Served) Nearest(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	if mapping := s.mappings[kind]; mapping != nil {
		return mapping, nil
	}
	return s.Mapping(kind.GroupKind().WithVersion(""))
}

// Groups lists the API groups that have a kind of this name.
func (s *Served) Groups(kind string) []string {
	var groups []string
	for known := range s.mappings {
		if known.Version == "" && known.Kind == kind {
			groups = append(groups, known.Group)
		}
	}
	return groups
}
