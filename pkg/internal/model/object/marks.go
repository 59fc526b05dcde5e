package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// What Hopwise writes on objects, and what it reads from them.
const (
	// Manager is the field manager of a release's objects.
	Manager = "hopwise"
	// ActionManager is the field manager of what actions and hooks write, so
	// that none of it is taken for a release's content.
	ActionManager = "hopwise-action"

	// InstallationLabel names the installation. The watch cache is filtered by it.
	InstallationLabel = "hopwise.dev/installation"
	// OwnerAnnotation is cli-utils' inventory annotation.
	OwnerAnnotation = "config.k8s.io/owning-inventory"
	// KeptAnnotation names the installation whose uninstall kept the object.
	KeptAnnotation = "hopwise.dev/kept"
	// KeptVersionAnnotation is PRODUCT/VERSION, of the release that last used a kept object's data.
	KeptVersionAnnotation = "hopwise.dev/kept-version"
	// AdoptedAnnotation stays on an adopted object until Hopwise first applies it.
	AdoptedAnnotation = "hopwise.dev/adopted"
	// RunAnnotation tells one run of a Job or hook from another run of the same name.
	RunAnnotation = "hopwise.dev/run"
	// DeferAnnotation and HoldAnnotation steer a rollout from the live unit.
	DeferAnnotation = "hopwise.dev/defer"
	HoldAnnotation  = "hopwise.dev/hold"

	// HelmHookAnnotation and ArgoHookAnnotation make an object a hook, and WaveAnnotation is Argo CD's order.
	HelmHookAnnotation = "helm.sh/hook"
	ArgoHookAnnotation = "argocd.argoproj.io/hook"
	WaveAnnotation     = "argocd.argoproj.io/sync-wave"
	// SyncOptionsAnnotation tells Argo CD how to apply and delete an object.
	SyncOptionsAnnotation = "argocd.argoproj.io/sync-options"
	// HelmNameAnnotation and HelmNamespaceAnnotation name the Helm release that owns an object. ManagedByLabel names
	// the tool that manages it.
	HelmNameAnnotation      = "meta.helm.sh/release-name"
	HelmNamespaceAnnotation = "meta.helm.sh/release-namespace"
	ManagedByLabel          = "app.kubernetes.io/managed-by"
)

// Kept reports whether an uninstall kept a live object, and no install has taken it since.
func Kept(live metav1.Object) bool {
	return live.GetAnnotations()[KeptAnnotation] != "" && live.GetLabels()[InstallationLabel] == ""
}

// Shared reports whether the object belongs to no single product: it is a Namespace, or a default ServiceAccount. Its
// presence says nothing of an earlier install, and several products may list it.
func (id ID) Shared() bool {
	return id.GroupKind() == Namespace || (id.Group == "" && id.Kind == "ServiceAccount" && id.Name == "default")
}

// HoldsData reports whether deleting the object would take users' data with it.
func (id ID) HoldsData() bool {
	kind := id.GroupKind()
	return kind == CRD || kind == Namespace || kind == Claim || kind == Volume
}

// Runs reports whether the object is a Job or a Pod, so that a step can wait for it to end.
func (id ID) Runs() bool { return id.GroupKind() == Job || id.GroupKind() == Pod }

// Kubectl returns a command that does something to the object.
func (id ID) Kubectl(verb string, arguments ...string) terminal.Command {
	target := []string{strings.ToLower(id.GroupKind().String()), id.Name}
	if strings.HasPrefix(id.Name, "-") { // A Role may have such a name, and kubectl would take it for a flag.
		target = []string{strings.Join(target, "/")}
	}
	command := terminal.Command(slices.Concat([]string{"kubectl"}, strings.Fields(verb), target, arguments))
	return command.WithFlag("-n", id.Namespace)
}

// toolMarks are the labels and annotations by which tools say that they manage an object.
var toolMarks = []string{
	InstallationLabel, OwnerAnnotation, AdoptedAnnotation, ManagedByLabel, HelmNameAnnotation, HelmNamespaceAnnotation,
	"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
	"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
	"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "kubectl.kubernetes.io/last-applied-configuration",
}

// IsToolMark reports whether a label or annotation only says which tool manages an object, and so is no part of the
// object's content.
func IsToolMark(key string) bool { return slices.Contains(toolMarks, key) }

// HasSyncOption reports whether an object has one of Argo CD's options, such as Prune=false.
func HasSyncOption(u metav1.Object, option string) bool {
	return slices.ContainsFunc(strings.Split(u.GetAnnotations()[SyncOptionsAnnotation], ","), func(written string) bool {
		return strings.TrimSpace(written) == option
	})
}
