package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Handover is what is left to do, by the cluster's present state, until the imported releases are Hopwise's alone.
// Its fields are in the order in which they must be done.
type Handover struct {
	// NeedsNamespace is set if a Secret must go into the state namespace, which does not exist.
	NeedsNamespace bool
	// KeySecret names the Secret that must be made for the key of --age, or is "".
	KeySecret string
	// NeedSecrets has the releases for which Secrets must be printed.
	NeedSecrets []*Imported
	// Protect keeps the old tool from deleting what the releases need, and Stop stops it.
	Protect, Stop []terminal.Command
	// Unadopted has the releases that Hopwise does not run yet.
	Unadopted []*Imported
	// Forget removes Helm's records.
	Forget []terminal.Command
	// InGit describes what must leave the old tool's repository.
	InGit []string
	// AwaitsParents is set if what follows is known only once the parents have seen that.
	AwaitsParents bool
	// Delete deletes the reconcilers that nothing would create again, and Resume the parents that were paused for them.
	Delete, Resume []terminal.Command
	// StillRun counts, for each tool of the releases, what else it runs.
	StillRun map[string]int
}

// HasKeys reports whether the release's Secrets include the old tool's keys.
func (i *Imported) HasKeys() bool { return len(i.keys) > 0 }

func (im *importer) handover(ctx context.Context) (h Handover, err error) {
	im.catalogAfter = catalog.Open(im.files)
	leaving := map[object.ID]bool{}
	for _, i := range im.result.Releases {
		if i.Reconciler != nil {
			leaving[i.Reconciler.ID] = true
		}
	}
	if err := errors.Join(im.findMissingSecrets(ctx, &h), im.findThreats(ctx, &h, leaving), im.findUnadopted(ctx, &h)); err != nil {
		return h, fmt.Errorf("the files are written, but the next steps are not known: %w\n  run import again", err)
	}
	h.StillRun = map[string]int{}
	for _, i := range im.result.Releases {
		if command := i.forgetCommand(); command != nil {
			h.Forget = append(h.Forget, command)
		}
		if i.Reconciler == nil {
			continue
		}
		h.addReconciler(i.estate.here, *i.Reconciler, leaving)
		h.addDependents(i.estate.here, i.Reconciler.ID, leaving)
		if _, counted := h.StillRun[i.Tool]; !counted {
			h.StillRun[i.Tool] = i.estate.countOthers(i.Tool, leaving)
		}
	}
	return h, nil
}

func (h *Handover) addReconciler(estate gitops.Estate, r gitops.Reconciler, leaving map[object.ID]bool) {
	if estate.NotStopped(r) != "" {
		h.Stop = addCommands(h.Stop, estate.Stop(r)...)
	}
	// If it were deleted while its parent still has it, it would come back, and not stopped.
	if parent := r.UnknownParent(); parent != "" {
		h.InGit = append(h.InGit, fmt.Sprintf("%s, from %s", r.ID, terminal.Line(parent)))
		h.AwaitsParents = true
		return
	}
	parent := estate.Parent(r)
	isInGit := parent != nil && parent.StillLists(r.ID)
	if isInGit {
		h.InGit = append(h.InGit, describeInGit(r, *parent))
	}
	switch {
	case isInGit && parent.Active() && !leaving[parent.ID]:
		h.AwaitsParents = true
		return
	case !isInGit || !parent.DeletesChildren():
		h.Delete = append(h.Delete, r.Kubectl("delete"))
	}
	for _, ancestor := range estate.Ancestors(r) {
		if resume := ancestor.Resume(); resume != nil && !leaving[ancestor.ID] {
			h.Resume = addCommands(h.Resume, resume)
		}
	}
}

// addDependents names those that stay with Flux, and would wait for ever for a reconciler that has stopped.
func (h *Handover) addDependents(estate gitops.Estate, stopped object.ID, leaving map[object.ID]bool) {
	for _, r := range estate {
		if !leaving[r.ID] && slices.Contains(r.DependsOn(), stopped) {
			h.InGit = append(h.InGit, fmt.Sprintf("the item %s, from the dependsOn of %s", terminal.Line(stopped.Name), r.ID))
		}
	}
}

func describeInGit(r, parent gitops.Reconciler) string {
	folder := cmp.Or(parent.Spec("path"), parent.Spec("source", "path"))
	if folder == "" {
		return fmt.Sprintf("%s, from %s", r.ID, parent.ID)
	}
	return fmt.Sprintf("%s, from %s of %s", r.ID, terminal.Line(folder), parent.ID)
}

func addCommands(commands []terminal.Command, more ...terminal.Command) []terminal.Command {
	for _, command := range more {
		if !slices.ContainsFunc(commands, func(other terminal.Command) bool { return slices.Equal(other, command) }) {
			commands = append(commands, command)
		}
	}
	return commands
}

// spec returns the entry of a release, whether it is new or not.
func (im *importer) spec(i *Imported) api.Entry {
	if i.Listed {
		return im.listed(i).Spec
	}
	return i.entry
}

// inputsOf returns the Secrets and ConfigMaps that a release's entry reads.
func (im *importer) inputsOf(i *Imported) []object.ID {
	spec := im.spec(i)
	spec.Product = cmp.Or(spec.Product, i.Installation)
	planner := plan.Planner{Repository: im.catalogAfter, Entry: &catalog.Entry{Name: i.Installation, Spec: spec}}
	return planner.Inputs()
}

func (im *importer) findMissingSecrets(ctx context.Context, h *Handover) error {
	has, err := im.agentKeys(ctx)
	if err != nil {
		return err
	}
	hasSecret := len(has) > 0
	for _, i := range im.result.Releases {
		if i.Listed && i.Tool == Flux && i.Folder != "" {
			if err := im.readKeys(ctx, i, i.Reconciler.Spec("decryption", "secretRef", "name")); err != nil {
				return err
			}
		}
		isEncrypted := i.EncryptedFile != "" || (i.Listed && len(im.listed(i).Encrypted()) > 0)
		if isEncrypted && !hasSecret {
			h.KeySecret = im.keySecretID().Name
		}
		lacksKeys := slices.ContainsFunc(slices.Collect(maps.Keys(i.keys)), func(name string) bool { return has[name] == nil })
		maps.Copy(has, i.keys)
		lacksSecret := false
		if slices.Contains(im.inputsOf(i), i.secretID()) {
			holder, err := im.Client.Read(ctx, i.secretID(), "v1")
			if err != nil {
				return err
			}
			lacksSecret = holder == nil
		}
		if lacksKeys || lacksSecret {
			h.NeedSecrets = append(h.NeedSecrets, i)
		}
	}
	if h.KeySecret == "" && !slices.ContainsFunc(h.NeedSecrets, (*Imported).HasKeys) {
		return nil
	}
	namespace, err := im.Client.Read(ctx, object.ID{Kind: object.Namespace.Kind, Name: im.Engine.Namespace}, "v1")
	h.NeedsNamespace = namespace == nil && err == nil
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// findThreats passes over a reconciler that is leaving, since its objects are adopted and lose its marks.
func (im *importer) findThreats(ctx context.Context, h *Handover, leaving map[object.ID]bool) error {
	var objects, inputs []object.ID
	var estate gitops.Estate
	for _, i := range im.result.Releases {
		estate = i.estate.here
		inputs = append(inputs, im.inputsOf(i)...)
		objects = slices.Concat(objects, i.rendered, []object.ID{{Namespace: i.Namespace}})
		if i.Listed {
			objects = slices.AppendSeq(objects, maps.Keys(i.installedObjects()))
		}
	}
	threats, err := estate.Threats(ctx, im.Client, objects, inputs)
	for _, threat := range threats {
		if !leaving[threat.By.ID] {
			h.Protect = addCommands(h.Protect, threat.Protect)
		}
	}
	return err
}

func (im *importer) findUnadopted(ctx context.Context, h *Handover) error {
	for _, i := range im.result.Releases {
		isAdopted, err := im.isAdopted(ctx, i.Installation)
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
		if !isAdopted || !i.Listed {
			h.Unadopted = append(h.Unadopted, i)
		}
	}
	return nil
}
