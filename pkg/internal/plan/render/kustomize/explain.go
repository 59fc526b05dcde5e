package kustomize

import (
	"regexp"
	"strings"
)

const badOperation = "correct the operation's path, or narrow the patch's target"

// remedies are chosen by the text of kustomize's errors, which have no types.
var remedies = []struct{ cause, remedy string }{
	{"already registered id", "list the object once, and change it with a patch"},
	{"unable to find one of", "add a kustomization.yaml to that folder, or list its files"},
	{"expected kind", "list a Component under components, and a Kustomization under resources"},
	{"cycle detected", "remove the entry that leads back"},
	{"is empty", "list its resources"},
	{"no matches for Id", "give the patch the kind, name and namespace of one of the resources, or a target"},
	{
		"unable to parse SM or JSON patch",
		"write an object with a kind and name, or a list of operations, which is strict JSON if it starts with [",
	},
	{"must specify a target", "give the patch a target"},
	{"does not apply", badOperation},
	{" for path: ", badOperation},
	{"does not match a config", "give replicas the name of one of the workloads"},
	{"nothing selected by", "give the replacement a source that is one of the resources"},
	{"cannot merge or replace", "correct the generator's name or namespace, or remove its behavior"},
	{"must be merge or replace", "give the generator behavior: merge or replace, or another name"},
}

// explain gives a failed build's cause and remedy.
func explain(err error) string {
	remedy := "correct it, and run kustomize build on its folder to see the whole error"
	for _, known := range remedies {
		if strings.Contains(err.Error(), known.cause) {
			remedy = known.remedy
			break
		}
	}
	return brief(err) + "; " + remedy
}

// quoted matches the start of the content that kustomize's errors quote, which may be a Secret's.
var quoted = regexp.MustCompile(`(?s)(\n|( from )?\[patch: |map\[|\{|"apiVersion|literal sources? |invalid utf8 bytes|node contents).*`)

// noise matches a plugin's configuration, and the failed attempts to read a folder as a file or a file as a folder.
var noise = regexp.MustCompile("(?s) with config: `.*?\n`|" +
	`accumulating resources: |accumulation err='(accumulating resources from '[^']*': open [^']*': )?|': must build at directory.*`)

// generatorClash matches a dump of a generator, literals and all, which comes before the cause.
var generatorClash = regexp.MustCompile(
	`(?s)merging from generator &.*: id resid\.ResId\{.*?Kind:"(\w+)".*?Name:"([^"]*)".*?\} (exists|does not exist).*`,
)

func brief(err error) string {
	message := noise.ReplaceAllString(strings.ReplaceAll(err.Error(), mount+"/", ""), "")
	message = generatorClash.ReplaceAllString(message, "a generator names the $1 $2, which $3 among the resources")
	return strings.TrimRight(quoted.ReplaceAllStringFunc(message, func(rest string) string {
		if strings.HasPrefix(rest, "literal") {
			return "a literal is not KEY=VALUE, or repeats a key"
		}
		return ""
	}), ": ")
}
