package api

// Release is releases/PRODUCT/VERSION/release.yaml: the rules for one version.
type Release struct {
	Header `json:",inline"`
	// UpgradeFrom is the range of versions that may come here in one hop. Default: any older one.
	UpgradeFrom string `json:"upgradeFrom,omitempty"`
	// DowngradeTo is the range of older versions that this one may go back to with no approval. With none, no approval allows a downgrade.
	DowngradeTo string `json:"downgradeTo,omitempty"`
	// Withdrawn says why this release must never be a hop or a new target.
	Withdrawn string `json:"withdrawn,omitempty"`
	// Requires lists what this release needs of its cluster.
	Requires Requires `json:"requires,omitzero"`
	// Supports says what the product's makers test this release with. It refuses nothing.
	Supports Supports `json:"supports,omitzero"`
	// Notes are shown with each hop to this release.
	Notes string `json:"notes,omitempty"`
	// Values are the defaults that a cluster's values merge over.
	Values Values `json:"values,omitempty"`
	// ExtraImages are images that no object names, such as an operator's defaults, for hopwise images. They may hold {{ .Version }}.
	ExtraImages []string `json:"extraImages,omitempty"`
	// Checks must hold before an upgrade to this release begins.
	Checks []Check `json:"checks,omitempty"`
	// Components are applied in order, each healthy before the next. Default: the folder, as one.
	Components []Component `json:"components,omitempty"`
	// Actions run between the components.
	Actions []Action `json:"actions,omitempty"`
	// Rules change how some of the release's objects are treated.
	Rules []Rule `json:"rules,omitempty"`
	// Settle is how long restarted pods must stay healthy, and how long an operator has to react. Default: HOPWISE_SETTLE, or 30s.
	Settle Duration `json:"settle,omitempty"`
}

// Requires holds version ranges that a cluster must meet.
type Requires struct {
	// Kubernetes is a range for the API server's version, less any vendor's suffix.
	Kubernetes string `json:"kubernetes,omitempty"`
	// Hopwise is a range for the version of the program that applies the release.
	Hopwise string `json:"hopwise,omitempty"`
	// Products has a range for each product that must be installed beside this one.
	Products map[string]string `json:"products,omitempty"`
}

// Supports holds what a release is known to work with.
type Supports struct {
	// Kubernetes is a range of versions, such as "1.31 - 1.34".
	Kubernetes string `json:"kubernetes,omitempty"`
}

// Check is a condition on the live cluster.
type Check struct {
	// Name identifies the check. It replaces a default check of the same name.
	Name string `json:"name"`
	// Expect is CEL that must be true.
	Expect string `json:"expect"`
	// Message tells the user what to do when it is not.
	Message string `json:"message,omitempty"`
}

// Component is a part of a release that is applied, and becomes healthy, as one step.
type Component struct {
	// Name identifies the component to actions and in progress reports.
	Name string `json:"name"`
	// Path is a file, folder, kustomization or chart, relative to the release's folder. Default: that folder.
	Path string `json:"path,omitempty"`
	// Timeout limits the step, or each unit of its rollout. Default: 5m.
	Timeout Duration `json:"timeout,omitempty"`
	// Values merge over the release's and the cluster's. Their strings are templates.
	Values Values `json:"values,omitempty"`
	// Inherit, when false, makes values stand alone.
	Inherit *bool `json:"inherit,omitempty"`
	// ReleaseName is a chart's .Release.Name. Default: the installation's name.
	ReleaseName string `json:"releaseName,omitempty"`
	// WaitBeforeHooks, when false, runs the post-install and post-upgrade hooks without waiting for the objects'
	// health, as plain helm install does.
	WaitBeforeHooks *bool `json:"waitBeforeHooks,omitempty"`
	// Rollout changes some of the component's objects a few at a time.
	Rollout *Rollout `json:"rollout,omitempty"`
}

// Rule changes how the objects that it selects are treated. Later rules win.
type Rule struct {
	// Name is optional. A rule replaces a default rule of the same name.
	Name string `json:"name,omitempty"`
	// Select picks among the release's objects.
	Select Selector `json:"select"`
	// Healthy is CEL that replaces the built-in test of health.
	Healthy string `json:"healthy,omitempty"`
	// Failed is CEL that replaces the built-in test of failure.
	Failed string `json:"failed,omitempty"`
	// Ignore lists JSON pointers to fields that are set on creation, then left to others.
	Ignore []string `json:"ignore,omitempty"`
	// Recreate deletes and creates an object when the server calls a change immutable.
	Recreate *bool `json:"recreate,omitempty"`
	// Prune is never, always, or CEL that keeps an object that left the release until it is true.
	Prune string `json:"prune,omitempty"`
	// DryRun, when false, leaves the object out of the preflight's dry run.
	DryRun *bool `json:"dryRun,omitempty"`
}

// Selector picks objects. An object must meet every field that is set.
type Selector struct {
	// APIVersion is a group and version, such as apps/v1.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind is required when selecting live objects.
	Kind string `json:"kind,omitempty"`
	// Name may be a glob.
	Name string `json:"name,omitempty"`
	// Namespace defaults, on live objects, to the product's. "*" means all.
	Namespace string `json:"namespace,omitempty"`
	// Labels is a label selector as kubectl takes it.
	Labels string `json:"labels,omitempty"`
	// Where is CEL that sees the candidate as object.
	Where string `json:"where,omitempty"`
}
