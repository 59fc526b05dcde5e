package upstream

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// releaseFile is a release.yaml that is edited with its comments kept.
type releaseFile struct {
	text     []byte
	document yaml.Node
	root     *yaml.Node
	edited   bool
}

// readReleaseFile gives an empty file if the folder has none.
func readReleaseFile(repository *tree.Tree, dir string, entries []fs.DirEntry) (*releaseFile, error) {
	f := &releaseFile{root: &yaml.Node{}}
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return isReleaseFile(e.Name()) })
	if i < 0 {
		return f, nil
	}
	name := path.Join(dir, entries[i].Name())
	content, err := repository.Read(name)
	if err != nil {
		return nil, err
	}
	if f.text, err = yamlfile.Text(content); err != nil {
		return nil, yamlfile.InFile(name, err)
	}
	roots, err := yamlfile.Parse(name, f.text)
	if err != nil || len(roots) == 0 {
		return f, err
	}
	// The first and last comments are on the document, which yamlfile does not return.
	var whole yaml.Node
	_ = yaml.Unmarshal(f.text, &whole)
	f.root = roots[0]
	f.document = yaml.Node{Kind: yaml.DocumentNode, Content: roots, HeadComment: whole.HeadComment, FootComment: whole.FootComment}
	return f, nil
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func itemsOf(mapping *yaml.Node, key string) []*yaml.Node {
	if list := yamlfile.Field(mapping, key); list != nil {
		return list.Content
	}
	return nil
}

func (f *releaseFile) remove(mapping *yaml.Node, key string) bool {
	i := keyIndex(mapping, key)
	if i < 0 {
		return false
	}
	if mapping == f.root && i == 0 { // a comment on the first line is usually about the whole file
		f.document.HeadComment = strings.TrimSpace(f.document.HeadComment + "\n" + mapping.Content[0].HeadComment)
	}
	mapping.Content = slices.Delete(mapping.Content, i, i+2)
	f.edited = true
	return true
}

func droppedAction(name string) string { return "the one-time action " + name }

// dropOneTime removes what is true of one release only. It also returns the Job files of the actions removed.
func (f *releaseFile) dropOneTime() (dropped, jobs []string) {
	if f.remove(f.root, "withdrawn") {
		dropped = append(dropped, "withdrawn")
	}
	dropFrom := func(owner *yaml.Node, key string) {
		all := itemsOf(owner, key)
		kept := slices.DeleteFunc(slices.Clone(all), func(item *yaml.Node) bool {
			var action struct{ Name, From, Job string }
			if item.Decode(&action) != nil || action.From == "" {
				return false
			}
			dropped = append(dropped, droppedAction(action.Name))
			jobs = append(jobs, path.Clean(action.Job))
			return true
		})
		if len(kept) == len(all) {
			return
		}
		f.edited = true
		yamlfile.Field(owner, key).Content = kept
		if len(kept) == 0 {
			f.remove(owner, key)
		}
	}
	dropFrom(f.root, "actions")
	for _, item := range slices.Concat(itemsOf(f.root, "actions"), itemsOf(f.root, "components")) {
		if rollout := yamlfile.Field(item, "rollout"); rollout != nil {
			dropFrom(rollout, "beforeEach")
			dropFrom(rollout, "afterEach")
		}
	}
	return dropped, jobs
}

func (f *releaseFile) setPath(component, to string) bool {
	for _, item := range itemsOf(f.root, "components") {
		name := yamlfile.Field(item, "name")
		old := yamlfile.Field(item, "path")
		if name != nil && old != nil && name.Value == component {
			old.SetString(to)
			f.edited = true
			return true
		}
	}
	return false
}

// encode returns the original text if nothing changed, and nil if nothing is left.
func (f *releaseFile) encode() ([]byte, error) {
	if !f.edited {
		return f.text, nil
	}
	if len(f.root.Content) == 0 {
		return nil, nil
	}
	restoreAnchors(f.root, map[*yaml.Node]bool{})
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&f.document), encoder.Close())
	return out.Bytes(), err
}

// restoreAnchors puts a value whose anchor was dropped at its first alias.
func restoreAnchors(n *yaml.Node, written map[*yaml.Node]bool) {
	written[n] = true
	if n.Tag == "!!merge" {
		n.Tag = "" // or the encoder spells it out
	}
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode && !written[child.Alias] {
			n.Content[i] = child.Alias
		}
		restoreAnchors(n.Content[i], written)
	}
}
