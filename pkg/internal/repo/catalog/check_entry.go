package catalog

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

func (f field) checkEntry(e api.Entry) {
	if e.Version == "" && !e.Absent {
		f.key("version").fail("%s has no version; "+
			"give a release, a channel, a range or latest, or uninstall with absent: true", f.name)
	}
	for name, text := range map[string]string{"product": e.Product, "namespace": e.Namespace} {
		if text != "" {
			f.key(name).checkName(text)
		}
	}
	if e.Adopt != "" {
		_, err := version.Parse(e.Adopt)
		f.key("adopt").check(err)
	}
	if e.OnFailure != "" {
		f.key("onFailure").checkWord(e.OnFailure, "stop", "rollback")
	}
	if e.ServiceAccount != "" && !isNamespacedName(e.ServiceAccount) {
		f.key("serviceAccount").fail("serviceAccount %s is not valid; write NAMESPACE/NAME", quote(e.ServiceAccount))
	}
	f.key("releaseName").checkReleaseName(e.ReleaseName)
	f.key("rules").checkRules(e.Rules)
	f.key("settle").checkDuration(string(e.Settle))
	checkEach(f.key("valuesFor"), e.ValuesFor, field.checkValuesFor)
	checkEach(f.key("valuesFrom"), e.ValuesFrom, field.checkValuesFrom)
	f.key("vars").checkVars(e.Vars)
	checkEach(f.key("varsFrom"), e.VarsFrom, field.checkVarsFrom)
	checkEach(f.key("patches"), e.Patches, field.checkKustomizePatch)
	checkEach(f.key("images"), e.Images, field.checkImage)
	checkEach(f.key("approved"), e.Approved, field.checkApproval)
	checkEach(f.key("defer"), e.Defer, field.checkUnit)
	checkEach(f.key("hold"), e.Hold, field.checkUnit)
}

func checkEach[T any](f field, items []T, check func(field, T)) {
	for i, item := range items {
		check(f.item(i), item)
	}
}

// isObjectName accepts NAME and NAMESPACE/NAME.
func isObjectName(text string) bool {
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) == 0
	}
	return len(validation.IsDNS1123Subdomain(text)) == 0
}

// isNamespacedName accepts only NAMESPACE/NAME.
func isNamespacedName(text string) bool { return strings.Contains(text, "/") && isObjectName(text) }

func (f field) checkValuesFor(v api.ValuesFor) {
	if at := f.key("versions"); at.present(v.Versions) {
		at.parseRange(v.Versions)
	}
	if at := f.key("values"); at.node.isNull() {
		at.fail("valuesFor has no values for %s; indent them under values, or remove the item", quote(v.Versions))
	}
}

func (f field) checkHolder(what, secret, configMap string) {
	f.checkOneOf(what, "secret and configMap", secret != "", configMap != "")
	if secret != "" && !isObjectName(secret) {
		f.key("secret").fail("secret %s is not a Secret's name; write NAME or NAMESPACE/NAME", quote(secret))
	}
	if configMap != "" && !isObjectName(configMap) {
		f.key("configMap").fail("configMap %s is not a ConfigMap's name; write NAME or NAMESPACE/NAME", quote(configMap))
	}
}

func (f field) checkVarsFrom(v api.VarsFrom) {
	f.checkHolder("an item of varsFrom", v.Secret, v.ConfigMap)
}

var varName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (f field) checkVars(vars map[string]string) {
	for name := range vars {
		if f.node.get(name).isBlank() {
			f.key(name).fail(`the variable %s has no value; give it one, or write "" for an empty one`, quote(name))
		}
		if !varName.MatchString(name) {
			f.key(name).fail("%s cannot be a variable's name; use letters, digits and _, and start with no digit", quote(name))
		}
	}
}

func (f field) checkValuesFrom(v api.ValuesFrom) {
	f.checkHolder("an item of valuesFrom", v.Secret, v.ConfigMap)
	if v.Key != "" && len(validation.IsConfigMapKey(v.Key)) > 0 {
		f.key("key").fail("key %s cannot be in a Secret or ConfigMap; use letters, digits, -, _ and .", quote(v.Key))
	}
}

func (f field) checkKustomizePatch(p api.KustomizePatch) {
	f.checkOneOf("a patch", "path and patch", p.Path != "", p.Patch != "")
	if _, err := yamlfile.Parse("", []byte(p.Patch)); err != nil {
		f.key("patch").check(err)
	} else if p.Patch != "" && isEmptyPatch([]byte(p.Patch)) {
		f.key("patch").fail("the patch is empty; fill it in, or remove it")
	}
	for option := range p.Options {
		f.key("options").at("an option", f.node.get("options").get(option)).checkWord(option, "allowNameChange", "allowKindChange")
	}
	if p.Target == nil {
		return
	}
	t := p.Target
	at := f.key("target")
	patterns := map[string]string{
		"group": t.Group, "version": t.Version, "kind": t.Kind, "name": t.Name, "namespace": t.Namespace,
	}
	for name, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			at.key(name).fail(`%s %s is not a regular expression; write it as in "web-.*"`, name, quote(pattern))
		}
	}
	for name, selector := range map[string]string{"labelSelector": t.LabelSelector, "annotationSelector": t.AnnotationSelector} {
		if _, err := labels.Parse(selector); err != nil {
			at.key(name).fail(`%s %s is not a selector; write it as in "app=web"`, name, quote(selector))
		}
	}
}

// isEmptyPatch reports whether a patch has no content. The text must be valid YAML.
func isEmptyPatch(text []byte) bool {
	documents, _ := yamlfile.Parse("", text)
	return !slices.ContainsFunc(documents, func(n *yaml.Node) bool { return len(n.Content) > 0 || n.Value != "" })
}

var digestPattern = regexp.MustCompile(`^[a-z0-9+._-]+:[A-Za-z0-9=_-]+$`)

func (f field) checkImage(image api.Image) {
	f.key("name").present(image.Name)
	if image.NewName+image.NewTag+image.TagSuffix+image.Digest == "" {
		f.fail("the image is not changed; give it newName, newTag, tagSuffix or digest")
	}
	if image.Digest != "" && !digestPattern.MatchString(image.Digest) {
		f.key("digest").fail("digest %s is not valid; write it as sha256:HEX", quote(image.Digest))
	}
}

// SplitApproval splits an approval's ID into its version and the rest, which is NAME or NAME/UNIT.
func SplitApproval(id string) (v version.Version, name string, ok bool) {
	release, name, _ := strings.Cut(id, "/")
	v, err := version.Parse(release)
	return v, name, err == nil && name != ""
}

func (f field) checkApproval(id string) {
	if _, _, ok := SplitApproval(id); !ok {
		f.fail("%s is not an approval's ID; write VERSION/NAME or VERSION/NAME/UNIT, as hopwise status shows it", quote(id))
	}
}

// checkUnit checks a unit's name only loosely, because some kinds allow almost any name.
func (f field) checkUnit(name string) {
	if name == "" || strings.ContainsAny(name, " ,*") || strings.Count(name, "/") > 1 {
		f.fail("%s: %s is not a unit's name; list each as NAME or NAMESPACE/NAME", f.name, quote(name))
	}
}
