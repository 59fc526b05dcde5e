package api

// Cluster is clusters/NAME.yaml: what one cluster runs.
type Cluster struct {
	Header `json:",inline"`
	// Extends lists files of this form. Later ones win, and this file wins last.
	Extends []string `json:"extends,omitempty"`
	// Labels are .Cluster.Labels in templates.
	Labels map[string]string `json:"labels,omitempty"`
	// Vars are variables for every entry that has substitute.
	Vars map[string]string `json:"vars,omitempty"`
	// KubernetesVersion is used when rendering without a cluster.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// APIVersions are APIs that something else provides, as GROUP/VERSION or GROUP/VERSION/KIND, for rendering without a cluster.
	APIVersions []string `json:"apiVersions,omitempty"`
	// Mirrors has, for a registry or a path in one, the place that its images are pulled from instead.
	Mirrors map[string]string `json:"mirrors,omitempty"`
	// Decryption says where the keys for SOPS files are.
	Decryption *Decryption `json:"decryption,omitempty"`
	// Prometheus answers promql in conditions.
	Prometheus *Prometheus `json:"prometheus,omitempty"`
	// Reports says where the cluster's status is pushed to.
	Reports *Reports `json:"reports,omitempty"`
	// Notify lists who is told of events.
	Notify []Notification `json:"notify,omitempty"`
	// Promotion lets hopwise promote move this file's entries. It is not inherited.
	Promotion *Promotion `json:"promotion,omitempty"`
	// Windows are the times at which changes may start. With none, any time.
	Windows []Window `json:"windows,omitempty"`
	// Freezes are the days on which no change starts.
	Freezes []Freeze `json:"freezes,omitempty"`
	// Products has an entry for each installation, by its name.
	Products map[string]Entry `json:"products,omitempty"`
}

// Window is a recurring time at which changes may start.
type Window struct {
	// Schedule is a cron expression of five fields for the window's opening.
	Schedule string `json:"schedule"`
	// Duration is how long the window stays open.
	Duration Duration `json:"duration"`
	// TimeZone is an IANA name. Default: UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// Units is a label selector. With it, the window is for those rollout units alone.
	Units string `json:"units,omitempty"`
}

// Freeze is a span of days on which no change starts.
type Freeze struct {
	// From is the first day, as YYYY-MM-DD.
	From string `json:"from"`
	// Until is the last day, as YYYY-MM-DD.
	Until string `json:"until"`
	// TimeZone is an IANA name. Default: UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// Reason is shown in the status of what the freeze holds back.
	Reason string `json:"reason,omitempty"`
}

// Entry is what a cluster wants of one installation.
type Entry struct {
	// Product is a folder under releases/. Default: the installation's name.
	Product string `json:"product,omitempty"`
	// Version is a release; else a channel; else "latest" or a range, meaning its highest release.
	Version string `json:"version,omitempty"`
	// Namespace replaces the product's.
	Namespace string `json:"namespace,omitempty"`
	// ReleaseName is the .Release.Name of charts that name none. Default: the installation's name.
	ReleaseName string `json:"releaseName,omitempty"`
	// ValuesFiles merge in order, under the values of the file that lists them. SOPS may have encrypted them.
	ValuesFiles []string `json:"valuesFiles,omitempty"`
	// Values merge over the release's.
	Values Values `json:"values,omitempty"`
	// ValuesFor merge over values, for the versions that they name.
	ValuesFor []ValuesFor `json:"valuesFor,omitempty"`
	// ValuesFrom merge last, and are read only in the cluster.
	ValuesFrom []ValuesFrom `json:"valuesFrom,omitempty"`
	// Substitute fills ${NAME} in the rendered objects, as Flux's postBuild does.
	Substitute bool `json:"substitute,omitempty"`
	// Vars are variables for substitute. They win over varsFrom, which wins over the cluster's vars.
	Vars map[string]string `json:"vars,omitempty"`
	// VarsFrom give more variables, and are read only in the cluster. Later ones win.
	VarsFrom []VarsFrom `json:"varsFrom,omitempty"`
	// Patches are as in a kustomization, for every hop.
	Patches []KustomizePatch `json:"patches,omitempty"`
	// Images are as in a kustomization, for every hop.
	Images []Image `json:"images,omitempty"`
	// Components follow the release's own, in every hop. Their paths are relative to the file that lists them.
	Components []Component `json:"components,omitempty"`
	// Checks must hold before an upgrade begins, beside the release's own.
	Checks []Check `json:"checks,omitempty"`
	// Actions run beside the release's own. They have no say in the path.
	Actions []Action `json:"actions,omitempty"`
	// Rules follow the release's own.
	Rules []Rule `json:"rules,omitempty"`
	// Adopt says that the product is already installed, by any tool, at this version.
	Adopt string `json:"adopt,omitempty"`
	// Approved lists the IDs of approvals given by commit.
	Approved []string `json:"approved,omitempty"`
	// Defer lists rollout units to skip for now.
	Defer []string `json:"defer,omitempty"`
	// Hold lists rollout units to stop at.
	Hold []string `json:"hold,omitempty"`
	// Paused stops every write to the product's objects.
	Paused bool `json:"paused,omitempty"`
	// OnFailure is stop or rollback. Default: stop.
	OnFailure string `json:"onFailure,omitempty"`
	// Settle replaces that of every release.
	Settle Duration `json:"settle,omitempty"`
	// ServiceAccount, as NAMESPACE/NAME, limits the installation to that account's rights.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Absent uninstalls the product.
	Absent bool `json:"absent,omitempty"`
}

// ValuesFor holds values for some versions only.
type ValuesFor struct {
	// Versions is a range.
	Versions string `json:"versions"`
	// Values apply to the releases in that range.
	Values Values `json:"values"`
}

// ValuesFrom names values that the cluster holds. It has one of secret and configMap.
type ValuesFrom struct {
	// Secret is NAME, in the installation's namespace, or NAMESPACE/NAME.
	Secret string `json:"secret,omitempty"`
	// ConfigMap is named in the same way. Its values are not hidden.
	ConfigMap string `json:"configMap,omitempty"`
	// Key is the one that holds the values, as YAML. Default: values.yaml.
	Key string `json:"key,omitempty"`
}

// VarsFrom names a Secret or a ConfigMap, each of whose keys is a variable. It has one of the two.
type VarsFrom struct {
	// Secret is NAME, in the installation's namespace, or NAMESPACE/NAME.
	Secret string `json:"secret,omitempty"`
	// ConfigMap is named in the same way. Its values are not hidden.
	ConfigMap string `json:"configMap,omitempty"`
}

// KustomizePatch is an entry of a kustomization's patches. It has one of path and patch.
type KustomizePatch struct {
	// Path names a file, relative to the cluster file that holds the entry.
	Path string `json:"path,omitempty"`
	// Patch is a strategic merge patch or a JSON patch.
	Patch string `json:"patch,omitempty"`
	// Target picks the objects to patch.
	Target *PatchTarget `json:"target,omitempty"`
	// Options are kustomize's allowNameChange and allowKindChange.
	Options map[string]bool `json:"options,omitempty"`
}

// PatchTarget picks objects as kustomize does.
type PatchTarget struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Image is an entry of a kustomization's images.
type Image struct {
	// Name is the image to change, without its tag.
	Name string `json:"name"`
	// NewName replaces the name.
	NewName string `json:"newName,omitempty"`
	// NewTag replaces the tag.
	NewTag string `json:"newTag,omitempty"`
	// TagSuffix is added to the tag.
	TagSuffix string `json:"tagSuffix,omitempty"`
	// Digest replaces the tag with a digest.
	Digest string `json:"digest,omitempty"`
}
