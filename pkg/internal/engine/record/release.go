package record

import (
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// StoredRelease is a rendered release in formats 1 and 2. The types in this file are that format: a field may be added
// to them, and any other change needs a new format. The types of the package render may change freely.
type StoredRelease struct {
	Scope        storedScope             `json:"scope"`
	Components   []storedComponent       `json:"components"`
	Actions      []api.Action            `json:"actions,omitempty"`
	Jobs         map[string]string       `json:"jobs,omitempty"`
	Patches      []api.KustomizePatch    `json:"patches,omitempty"`
	Images       []api.Image             `json:"images,omitempty"`
	Mirrors      map[string]string       `json:"mirrors,omitempty"`
	Rules        []api.Rule              `json:"rules,omitempty"`
	Checks       []api.Check             `json:"checks,omitempty"`
	Requires     api.Requires            `json:"requires,omitzero"`
	DowngradeTo  string                  `json:"downgradeTo,omitempty"`
	Settle       api.Duration            `json:"settle,omitempty"`
	FromCluster  storedAdditions         `json:"fromCluster,omitzero"`
	Inputs       string                  `json:"inputs"`
	Secrets      []string                `json:"secrets,omitempty"`
	Decrypted    []string                `json:"decrypted,omitempty"`
	Derived      []string                `json:"derived,omitempty"`
	Sources      map[string]catalog.Form `json:"sources,omitempty"`
	SecretVars   map[string]string       `json:"secretVars,omitempty"`
	Unread       []reads.Path            `json:"unread,omitempty"`
	SecretInputs string                  `json:"secretInputs,omitempty"`
}

type storedScope struct {
	Values    api.Values      `json:"values,omitempty"`
	Version   version.Version `json:"version"`
	Name      string          `json:"name"`
	Product   string          `json:"product"`
	Namespace string          `json:"namespace"`
	Cluster   storedCluster   `json:"cluster"`
}

type storedCluster struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

type storedAdditions struct {
	Components []string `json:"components,omitempty"`
	Checks     []string `json:"checks,omitempty"`
	Actions    []string `json:"actions,omitempty"`
}

type storedComponent struct {
	Name        string           `json:"name"`
	Timeout     time.Duration    `json:"timeout"`
	Objects     []*object.Object `json:"objects"`
	Rollout     *api.Rollout     `json:"rollout,omitempty"`
	Chart       string           `json:"chart,omitempty"`
	Hooks       []storedHook     `json:"hooks,omitempty"`
	HooksAtOnce bool             `json:"hooksAtOnce,omitempty"`
	Reads       []string         `json:"reads,omitempty"`
	Inputs      string           `json:"inputs"`
	Memo        storedMemo       `json:"memo,omitzero"`
}

type storedHook struct {
	Events         []string       `json:"events"`
	DeletePolicies []string       `json:"deletePolicies"`
	Object         *object.Object `json:"object"`
	AfterWave      *int           `json:"afterWave,omitempty"`
}

// storedMemo says what a component was made from, so that a restart does not render it again.
type storedMemo struct {
	Recipe    string                `json:"recipe"`
	Content   string                `json:"content,omitempty"`
	Files     []string              `json:"files,omitempty"`
	Unread    []string              `json:"unread,omitempty"`
	Random    []string              `json:"random,omitempty"`
	Sees      []string              `json:"sees,omitempty"`
	Vars      []string              `json:"vars,omitempty"`
	Asked     []string              `json:"asked,omitempty"`
	Platform  render.Platform       `json:"platform,omitzero"`
	Revision  int                   `json:"revision,omitempty"`
	Warnings  []string              `json:"warnings,omitempty"`
	Traced    bool                  `json:"traced,omitempty"`
	Derived   []string              `json:"derived,omitempty"`
	TracedFor string                `json:"tracedFor,omitempty"`
	Encrypted []string              `json:"encrypted,omitempty"`
	Defines   []manifest.Definition `json:"defines,omitempty"`
	Patched   []int                 `json:"patched,omitempty"`
	Repeats   []string              `json:"repeats,omitempty"`
	Fixed     bool                  `json:"fixed,omitempty"`
	Observed  chart.Observed        `json:"-"`
	Steady    []*object.Object      `json:"-"`
}

// Version returns the release's version.
func (s *StoredRelease) Version() string { return s.Scope.Version.String() }

// UnmarshalJSON keeps the integers in values and patches exact, and reads missing values as an empty map, as a
// rendering has them.
func (s *StoredRelease) UnmarshalJSON(data []byte) error {
	type fields StoredRelease
	s.Scope.Values = api.Values{}
	return kjson.Unmarshal(data, (*fields)(s))
}

// storeRelease returns nil for nil. The result shares the release's content.
func storeRelease(r *render.Release) *StoredRelease {
	if r == nil {
		return nil
	}
	s := &StoredRelease{
		Scope: storedScope{
			Values: r.Scope.Values, Version: r.Scope.Version, Name: r.Scope.Name, Product: r.Scope.Product,
			Namespace: r.Scope.Namespace, Cluster: storedCluster(r.Scope.Cluster),
		},
		Actions: r.Actions, Jobs: r.Jobs, Patches: r.Patches, Images: r.Images, Mirrors: r.Mirrors, Rules: r.Rules, Checks: r.Checks,
		Requires: r.Requires, DowngradeTo: r.DowngradeTo, Settle: r.Settle, FromCluster: storedAdditions(r.FromCluster),
		Inputs: r.Inputs, Secrets: r.Secrets, Decrypted: r.Decrypted, SecretInputs: r.SecretInputs,
		Derived: r.Derived, Sources: r.Sources, SecretVars: r.SecretVars, Unread: r.Unread,
	}
	for _, c := range r.Components {
		component := storedComponent{
			Name: c.Name, Timeout: c.Timeout, Objects: c.Objects, Rollout: c.Rollout, Chart: c.Chart,
			HooksAtOnce: c.HooksAtOnce, Reads: c.Reads, Inputs: c.Inputs, Memo: storedMemo(c.Memo),
		}
		for _, hook := range c.Hooks {
			component.Hooks = append(component.Hooks, storedHook(hook))
		}
		s.Components = append(s.Components, component)
	}
	return s
}

// release is the reverse of storeRelease.
func (s *StoredRelease) release() *render.Release {
	if s == nil {
		return nil
	}
	r := &render.Release{
		Scope: render.Scope{
			Values: s.Scope.Values, Version: s.Scope.Version, Name: s.Scope.Name, Product: s.Scope.Product,
			Namespace: s.Scope.Namespace, Cluster: render.ClusterScope(s.Scope.Cluster),
		},
		Actions: s.Actions, Jobs: s.Jobs, Patches: s.Patches, Images: s.Images, Mirrors: s.Mirrors, Rules: s.Rules, Checks: s.Checks,
		Requires: s.Requires, DowngradeTo: s.DowngradeTo, Settle: s.Settle, FromCluster: catalog.Additions(s.FromCluster),
		Inputs: s.Inputs, Secrets: s.Secrets, Decrypted: s.Decrypted, SecretInputs: s.SecretInputs,
		Derived: s.Derived, Sources: s.Sources, SecretVars: s.SecretVars, Unread: s.Unread, Known: &render.KnownSecrets{},
	}
	for _, c := range s.Components {
		component := render.Component{
			Name: c.Name, Timeout: c.Timeout, Objects: c.Objects, Rollout: c.Rollout, Chart: c.Chart,
			HooksAtOnce: c.HooksAtOnce, Reads: c.Reads, Inputs: c.Inputs, Memo: c.memo(),
		}
		for _, hook := range c.Hooks {
			component.Hooks = append(component.Hooks, render.Hook(hook))
		}
		r.Components = append(r.Components, component)
	}
	return r
}
