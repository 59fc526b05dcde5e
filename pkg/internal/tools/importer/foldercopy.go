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

// copyOf returns the files of a release for a folder of another repository. It has only the files that a build reads.
func (i *Imported) copyOf(ctx context.Context, files fs.FS, f *folder) (map[string][]byte, error) {
	const trialDir = "hopwise-import"
	trial, err := i.kustomizationFor(files, f, "..")
	if err != nil {
		return nil, err
	}
	withTrial := overlay.New(files)
	withTrial.Put(path.Join(trialDir, kustomizationFile), trial[kustomizationFile])
	source := tree.New(withTrial)
	reads, err := render.KustomizationReads(ctx, source, trialDir)
	if err != nil {
		return nil, fmt.Errorf("it cannot be built:\n%w", err)
	}
	content, err := i.kustomizationFor(files, f, "upstream")
	if err != nil {
		return nil, err
	}
	for _, name := range reads {
		if info, err := fs.Stat(files, name); err == nil && !info.IsDir() {
			if content[path.Join("upstream", name)], err = source.Read(name); err != nil {
				return nil, err
			}
		}
	}
	return content, nil
}

// clearManifests is the key of --clear that allows the copy of Secrets that are not encrypted.
const clearManifests = "manifests"

// refuseClearSecrets refuses to copy a password into this repository, which may have other readers than the one that has it.
func (im *importer) refuseClearSecrets(content map[string][]byte) error {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if hasClearSecret(name, content[name]) {
			found = append(found, strings.TrimPrefix(name, "upstream/"))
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
