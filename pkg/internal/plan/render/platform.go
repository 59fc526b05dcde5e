package render

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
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

// platformOf returns the cluster's. A group that does not answer keeps the answers that it gave before.
func platformOf(in Input) Platform {
	version, apis := cmp.Or(in.Cluster.KubernetesVersion, chart.DefaultKubernetesVersion), chart.APIs{}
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

// answered returns what the charts of a release, which may be nil, were told that a version of a group has.
func (r *Release) answered(version schema.GroupVersion) (apis []string) {
	if r == nil {
		return nil
	}
	for _, c := range r.Components {
		told := c.Memo.Platform.APIs
		if c.Memo.Platform.Kubernetes == "" {
			told = c.Memo.Asked // With no answers on record, a yes removes nothing.
		}
		for _, api := range told {
			if strings.HasPrefix(api+"/", version.String()+"/") {
				apis = append(apis, api)
			}
		}
	}
	return apis
}

// earlier yields the platforms that a chart may have been rendered for, the likeliest first.
// It is for the records of Hopwise 0.1.0, which hold only a digest of the platform.
func (p Platform) earlier(asked []string) iter.Seq[Platform] {
	return func(yield func(Platform) bool) {
		answers := earlierAnswers(p.asked(asked).APIs, asked)
		for _, kubernetes := range earlierVersions(p.Kubernetes) {
			for _, apis := range answers {
				if !yield(Platform{kubernetes, apis}) {
					return
				}
			}
		}
	}
}

// earlierAnswers returns the present ones, and then those in which one API or one group was otherwise.
func earlierAnswers(now, asked []string) [][]string {
	all := [][]string{now}
	for _, api := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(now, asked)))) {
		group, _, _ := strings.Cut(api, "/")
		for _, part := range []string{api + "/", group + "/"} {
			within := func(other string) bool { return strings.HasPrefix(other+"/", part) }
			without := slices.DeleteFunc(slices.Clone(now), within)
			with := slices.DeleteFunc(slices.Clone(asked), func(other string) bool { return !within(other) })
			for _, answers := range [][]string{without, slices.Sorted(slices.Values(append(with, without...)))} {
				if !slices.ContainsFunc(all, func(seen []string) bool { return slices.Equal(seen, answers) }) {
					all = append(all, answers)
				}
			}
		}
	}
	return all
}

var kubernetesVersion = regexp.MustCompile(`^v1\.(\d+)\.\d+(.*)$`)

// earlierVersions returns the present one, and then each patch of its minor and of the three before it.
func earlierVersions(now string) []string {
	const minors, patches = 4, 20
	all := []string{now}
	parts := kubernetesVersion.FindStringSubmatch(now)
	if parts == nil {
		return all
	}
	minor, _ := strconv.Atoi(parts[1])
	for i := range minors * patches {
		for _, suffix := range slices.Compact([]string{parts[2], ""}) {
			all = append(all, fmt.Sprintf("v1.%d.%d%s", minor-i/patches, i%patches, suffix))
		}
	}
	return all
}
