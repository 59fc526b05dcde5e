package importer

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// copyDir is the folder of a release that has the files of another repository.
const copyDir = "upstream"

// copyOf returns the files of a release for a folder of another repository. It has only the files that a build reads.
func (i *Imported) copyOf(ctx context.Context, files fs.FS, resources []string, f *folder) (map[string][]byte, error) {
	const trialDir = "hopwise-import"
	trial, err := i.kustomizationFor(resources, f, "..")
	if err != nil {
		return nil, err
	}
	withTrial := overlay.New(files)
	withTrial.Put(path.Join(trialDir, kustomizationFile), trial[kustomizationFile])
	reads, err := render.KustomizationReads(ctx, tree.New(withTrial), trialDir)
	if err != nil {
		return nil, fmt.Errorf("it cannot be built:\n%w", err)
	}
	content, err := i.kustomizationFor(resources, f, copyDir)
	if err != nil {
		return nil, err
	}
	return content, copyFiles(content, files, reads)
}

// copyFiles adds to a release's content those of some names that are files.
func copyFiles(content map[string][]byte, files fs.FS, names []string) (err error) {
	repository := tree.New(files)
	for _, name := range names {
		if info, statErr := fs.Stat(files, name); statErr == nil && !info.IsDir() {
			if content[path.Join(copyDir, name)], err = repository.Read(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// clearManifests is the key of --clear that allows the copy of Secrets that are not encrypted.
const clearManifests = "manifests"

// refuseClearSecrets refuses to copy a password into this repository, which may have other readers than the one that has it.
func (im *importer) refuseClearSecrets(content map[string][]byte) error {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if hasClearSecret(name, content[name]) {
			found = append(found, strings.TrimPrefix(name, copyDir+"/"))
		}
	}
	if len(found) == 0 || im.isCleared(clearManifests) {
		return nil
	}
	return fmt.Errorf("these files would be copied, and make a Secret that may not be encrypted: %s\n"+
		"  encrypt it with SOPS there; or if it holds no password, give --clear %s", terminal.Some(found, 5), clearManifests)
}

// secretGenerator matches that field of a kustomization, whose inputs may be in any file.
var secretGenerator = regexp.MustCompile(`\bsecretGenerator"?\s*:`)

func hasClearSecret(name string, data []byte) bool {
	if secretGenerator.Match(data) {
		return true
	}
	docs, _ := manifest.Parse(name, data) // A file that is no manifest has no Secret.
	return slices.ContainsFunc(docs, func(doc *manifest.Doc) bool {
		texts := secret.Texts([]any{doc.Object["data"], doc.Object["stringData"]})
		return doc.GetKind() == object.Secret.Kind && slices.ContainsFunc(texts, func(text string) bool {
			return text != "" && !strings.HasPrefix(text, sops.ValueMark) && len(vars.Names(text)) == 0
		})
	})
}
