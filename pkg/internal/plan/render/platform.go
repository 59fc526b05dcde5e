package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
)

// Platform is what a chart can learn of a cluster, apart from what it looks up.
type Platform struct {
	Kubernetes string `json:"kubernetes"`
	// APIs has GROUP/VERSION and GROUP/VERSION/KIND, sorted.
	APIs []string `json:"apis,omitempty"`
}

func (p Platform) apis() chart.APIs {
	apis := chart.APIs{}
	for _, api := range p.APIs {
		apis[api] = true
	}
	return apis
}

// asked returns as much of the platform as a chart has asked about.
func (p Platform) asked(questions []string) Platform {
	return Platform{p.Kubernetes, p.apis().Answers(questions)}
}

// platformOf returns the cluster's platform. An API group that does not answer keeps the answers that it gave before.
func platformOf(in Input) Platform {
	version := cmp.Or(in.Cluster.KubernetesVersion, chart.DefaultKubernetesVersion)
	apis := chart.APIs{}
	if in.Live == nil {
		apis = chart.DefaultAPIs(version)
		for _, api := range in.Cluster.APIVersions {
			apis[api] = true
			if unicode.IsUpper(rune(path.Base(api)[0])) {
				apis[path.Dir(api)] = true
			}
		}
	} else {
		version = cmp.Or(in.Live.Version, version)
		for kind := range in.Live.Kinds {
			apis.Add(kind)
		}
		for _, down := range in.Live.Down {
			for _, api := range in.Installed.answered(down) {
				apis[api] = true
			}
		}
	}
	return Platform{"v" + strings.TrimPrefix(version, "v"), slices.Sorted(maps.Keys(apis))}
}

// answered returns the APIs of a group version that the release's charts were told exist. The release may be nil.
func (r *Release) answered(version schema.GroupVersion) (apis []string) {
	if r == nil {
		return nil
	}
	for _, c := range r.Components {
		told := c.Memo.Platform.APIs
		if c.lacksPlatform() {
			told = c.Memo.Asked // With no answers on record, assume yes, which removes no object.
		}
		for _, api := range told {
			if strings.HasPrefix(api+"/", version.String()+"/") {
				apis = append(apis, api)
			}
		}
	}
	return apis
}
