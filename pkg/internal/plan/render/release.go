// Package render turns a release and a cluster's values into objects. It reads
// only the repository and what its Input gives it.
package render

import (
	"slices"
	"strings"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Release is a rendered release. The record stores it, and it holds
// all that a hop needs, so that the hop can finish without the repository.
type Release struct {
	Scope      Scope       `json:"scope"`
	Components []Component `json:"components"`
	// Actions still hold their templates: Fill fills them in when they run.
	Actions []api.Action `json:"actions,omitempty"`
	// Jobs has the text of each file that an action names, by the name that it gives.
	Jobs map[string]string `json:"jobs,omitempty"`
	// Patches and Images come from the cluster file, with each patch inline. They are kept for the files in Jobs.
	Patches []api.KustomizePatch `json:"patches,omitempty"`
	Images  []api.Image          `json:"images,omitempty"`
	// Mirrors are the cluster's. They are kept for the actions.
	Mirrors imageref.Mirrors `json:"mirrors,omitempty"`
	// Rules lists the release's rules, and then the cluster's rules.
	Rules       []api.Rule   `json:"rules,omitempty"`
	Checks      []api.Check  `json:"checks,omitempty"`
	Requires    api.Requires `json:"requires,omitzero"`
	DowngradeTo string       `json:"downgradeTo,omitempty"`
	// Settle comes from the entry, or else from the release. It is empty if neither sets it.
	Settle api.Duration `json:"settle,omitempty"`
	// FromCluster names the components, checks and actions that are the cluster's own.
	FromCluster catalog.Additions `json:"fromCluster,omitzero"`
	// Inputs is a digest of all that the fields above were made from. It leaves
	// out the installed version and what lookup found.
	Inputs string `json:"inputs"`
	// Secrets are the texts among Scope.Values that came from a Secret or an encrypted file, which no error may quote.
	Secrets []string `json:"secrets,omitempty"`
	// Decrypted are the texts that were encrypted in any of the release's files.
	Decrypted []string `json:"decrypted,omitempty"`
	// Derived are the texts that the actions make from those.
	Derived []string `json:"derived,omitempty"`
	// SecretInputs is a digest of valuesFrom and varsFrom alone, to say why a change was made.
	SecretInputs string `json:"secretInputs,omitempty"`
	// Known is for Hider alone. Without it, Hider starts anew at each call.
	Known *KnownSecrets `json:"-"`

	// Sources has the form of each source of the entry's values. It is nil in the records of Hopwise 0.2.0.
	Sources map[string]catalog.Form `json:"sources,omitempty"`
	// SecretVars names the Secret of each variable that the components take from one.
	SecretVars map[string]string `json:"secretVars,omitempty"`
	// UnknownVars has the variables that a rendering without a cluster has given placeholders.
	UnknownVars vars.Unknown `json:"-"`
	// Unread has the values of the entry that nothing in the release can read.
	Unread []reads.Path `json:"unread,omitempty"`
	// Ignored has the top-level keys of the entry of which all values are unread.
	Ignored []string `json:"-"`

	// Redrawn names the installed passwords that a chart may have drawn again, as their new places were not found.
	Redrawn []string `json:"-"`

	// formerInputs is Inputs as Hopwise 0.2.0 worked it out.
	formerInputs string
	// original is set in each cluster's copy of a release that clusters share.
	original *Release
	// unfinished is set until Render returns.
	unfinished bool
}

// UnmarshalJSON keeps the integers in values and patches exact. A release with no values gets an empty map, as it does
// from Render.
func (r *Release) UnmarshalJSON(data []byte) error {
	type fields Release
	r.Scope.Values = api.Values{}
	return kjson.Unmarshal(data, (*fields)(r))
}

// Scope is what templates see.
type Scope struct {
	Values    api.Values      `json:"values,omitempty"`
	Version   version.Version `json:"version"`
	Name      string          `json:"name"`
	Product   string          `json:"product"`
	Namespace string          `json:"namespace"`
	Cluster   ClusterScope    `json:"cluster"`
}

// ClusterScope is .Cluster in templates.
type ClusterScope struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Component is a rendered component.
type Component struct {
	Name    string        `json:"name"`
	Timeout time.Duration `json:"timeout"`
	// Objects are in the order listed, and in no other component.
	Objects []*object.Object `json:"objects"`
	Rollout *api.Rollout     `json:"rollout,omitempty"`
	// Chart is RELEASE-NAME/CHART-NAME for a chart, and otherwise empty.
	Chart string `json:"chart,omitempty"`
	// Hooks are in the order in which Helm runs them.
	Hooks []Hook `json:"hooks,omitempty"`
	// HooksAtOnce runs the hooks that follow the objects without waiting for their health.
	HooksAtOnce bool `json:"hooksAtOnce,omitempty"`
	// Reads lists the files and folders that rendering read, and Inputs is a
	// digest of them and of all else that the component was made from.
	Reads  []string `json:"reads,omitempty"`
	Inputs string   `json:"inputs"`
	// Memo is for Render alone.
	Memo Memo `json:"memo,omitzero"`
}

// Hook is an object that is written at some events, and is not kept as the release's other objects are.
type Hook struct {
	// Events has Helm's names, such as pre-upgrade.
	Events []string `json:"events"`
	// DeletePolicies has Helm's names, with Helm's default filled in.
	DeletePolicies []string       `json:"deletePolicies"`
	Object         *object.Object `json:"object"`
	// AfterWave is set for a hook that runs once that sync wave is healthy, before the later waves.
	AfterWave *int `json:"afterWave,omitempty"`
}

// Objects returns the objects of every component, in order, without hooks.
func (r *Release) Objects() []*object.Object {
	var all []*object.Object
	for _, c := range r.Components {
		all = append(all, c.Objects...)
	}
	return all
}

// Hooks returns the objects of every hook.
func (r *Release) Hooks() []*object.Object {
	var all []*object.Object
	for _, c := range r.Components {
		for _, hook := range c.Hooks {
			all = append(all, hook.Object)
		}
	}
	return all
}

// IsMadeFrom reports whether the release has the Inputs that a record names.
func (r *Release) IsMadeFrom(inputs string) bool {
	return inputs == r.Inputs || (inputs != "" && inputs == r.formerInputs)
}

func (c Component) seesValues() bool {
	return c.IsChart() || slices.Contains(c.Memo.Sees, "Values") || len(c.Memo.Vars) > 0
}

// IsChart reports whether the component is a chart.
func (c Component) IsChart() bool { return c.Chart != "" }

// Warnings returns the warnings from rendering the release. The release may be nil.
func (r *Release) Warnings() (all []string) {
	if r != nil {
		for _, c := range r.Components {
			all = append(all, c.Memo.Warnings...)
		}
	}
	return all
}

// All returns the component's objects, and then the objects of its hooks.
func (c Component) All() []*object.Object {
	all := slices.Clip(c.Objects)
	for _, h := range c.Hooks {
		all = append(all, h.Object)
	}
	return all
}

// KeepsAsHook reports whether an object is a hook that a first install or an upgrade would leave behind, and is no Job or Pod.
func (r *Release) KeepsAsHook(id object.ID) bool {
	leaves := func(event string) bool {
		return strings.HasSuffix(event, "-install") || strings.HasSuffix(event, "-upgrade")
	}
	for _, c := range r.Components {
		for _, h := range c.Hooks {
			if h.Object.ID == id && !id.Runs() && slices.ContainsFunc(h.Events, leaves) {
				return true
			}
		}
	}
	return false
}

// UpgradeHooks names the Jobs and Pods that an upgrade to the release runs as hooks.
func (r *Release) UpgradeHooks() (names []string) {
	for _, c := range r.Components {
		for _, h := range c.Hooks {
			if h.Object.ID.Runs() && (slices.Contains(h.Events, "pre-upgrade") || slices.Contains(h.Events, "post-upgrade")) {
				names = append(names, h.Object.ID.String())
			}
		}
	}
	return names
}

// Declares reports whether the release has an approval action of a name.
func (r *Release) Declares(name string) bool {
	return slices.ContainsFunc(r.Actions, func(a api.Action) bool { return a.Name == name && a.Approval != "" })
}

// Generated returns the Secrets whose content a chart may have drawn at random or looked up, so that git could not bring
// them back.
func (r *Release) Generated() (secrets []object.ID) {
	for _, c := range r.Components {
		for _, o := range c.Objects {
			if c.IsChart() && !c.Memo.Fixed && o.ID.GroupKind() == object.Secret {
				secrets = append(secrets, o.ID)
			}
		}
	}
	return secrets
}
