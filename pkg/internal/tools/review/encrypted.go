package review

import (
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

type sopsKey struct {
	repository *catalog.Repository
	name       string
}

// encrypted returns the SOPS files of an entry and of its release, which may be nil. A file in the release's folder is
// keyed by its name within that folder, so that it is compared with the same file of the next release.
func (r *reviewer) encrypted(p plan.Planner, release *render.Release) map[string]*sops.File {
	files := map[string]*sops.File{}
	if p.Entry != nil {
		for _, file := range p.Entry.Encrypted() {
			files[file.Name] = file
		}
	}
	if release == nil {
		return files
	}
	for _, c := range release.Components {
		for _, name := range c.Memo.Encrypted {
			file, _ := r.sopsFiles.Get(sopsKey{p.Repository, name}, func() (*sops.File, error) {
				data, _ := yamlfile.Read(p.Repository.Files(), name) // Rendering has read it.
				return sops.Parse(name, data)
			})
			if own := releaseOf(p, release.Scope.Version); own != nil {
				name = strings.TrimPrefix(name, own.Dir)
			}
			if file != nil {
				files[name] = file
			}
		}
	}
	return files
}

// describeEncrypted names the keys whose ciphertext changes, which need not show in any object.
func (o *outcome) describeEncrypted() {
	if o.after.Entry.Spec.Absent {
		return
	}
	var final *render.Release
	installed := o.after.Installed
	if o.plan != nil && o.plan.Final != nil {
		final = o.plan.Final
	} else {
		installed = nil // With no release to compare with, all its files would seem to be dropped.
	}
	was := o.origin
	if was.Entry == nil && !o.after.From.IsZero() {
		was = o.before // No catalog has the version that is reported.
	}
	before := o.encrypted(was, installed)
	after := o.encrypted(o.after, final)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if keys := after[name].Changed(before[name]); len(keys) > 0 {
			o.remark("These encrypted keys change in %s: %s. It is not decrypted, so diffs show placeholders.",
				after[name].Name, strings.Join(keys, ", "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			o.remark("It no longer reads the encrypted file %s.", before[name].Name)
		}
	}
}
