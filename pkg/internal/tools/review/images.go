package review

import (
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// Image is a container image that a hop adds, replaces or stops using.
type Image struct {
	// From is empty for a new image, and To is empty for an image that is no longer used.
	From string `json:"from"`
	To   string `json:"to"`
	// Clusters is set if only some of the group's clusters have this change.
	Clusters []string `json:"clusters,omitempty"`
}

// imagesOf returns the images of an object, which may be nil.
func (r *reviewer) imagesOf(o *object.Object) []string {
	if o == nil || o.ID.GroupKind() == object.CRD {
		return nil
	}
	images, _ := r.images.Get(o.Hash, func() ([]string, error) { return imageref.Find(o.Content().Object), nil })
	return slices.Clone(images)
}

// noteImages records how an object's images change in the hop. Either before or after may be nil.
func (m *move) noteImages(before, after *object.Object) {
	for _, image := range pairImages(m.imagesOf(before), m.imagesOf(after)) {
		m.out.Images = append(m.out.Images, Image{From: m.show(image.From), To: m.show(image.To)})
	}
}

// describeUnknownImages says which images a change of mirrors may move, though the review cannot show it.
func (o *outcome) describeUnknownImages() {
	keepsMirrors := o.site.before == nil || maps.Equal(o.site.before.Mirrors, o.site.after.Mirrors)
	if keepsMirrors || o.plan.Final == nil || o.after.From.IsZero() || o.after.Entry.Spec.Absent {
		return
	}
	if images := o.plan.Final.UnknownImages(); len(images) > 0 {
		o.flag(hazard.Warning(hazard.Unknown, "the change of mirrors may move images that only the cluster knows, "+
			"and restart their pods: %s\nto see them, run hopwise diff against the cluster", terminal.Some(images, namedValues)))
	}
	if o.after.Entry.HasUnknownValues() {
		o.remark("The change of mirrors may also move any image that its valuesFrom or its encrypted values name.")
	}
}

// pairImages pairs the old and new images that have the same repository. If exactly one image is then left on each
// side, it pairs those two as well.
func pairImages(before, after []string) (pairs []Image) {
	gone := slices.DeleteFunc(slices.Clone(before), func(image string) bool { return slices.Contains(after, image) })
	var fresh []string
	for _, image := range after {
		switch at := slices.IndexFunc(gone, func(was string) bool { return repositoryOf(was) == repositoryOf(image) }); {
		case slices.Contains(before, image):
		case at < 0:
			fresh = append(fresh, image)
		default:
			pairs = append(pairs, Image{From: gone[at], To: image})
			gone = slices.Delete(gone, at, at+1)
		}
	}
	if len(gone) == 1 && len(fresh) == 1 {
		return append(pairs, Image{From: gone[0], To: fresh[0]})
	}
	for _, image := range fresh {
		pairs = append(pairs, Image{To: image})
	}
	for _, image := range gone {
		pairs = append(pairs, Image{From: image})
	}
	return pairs
}

// tidyImages leaves out the images that only move from one object to another, or that a pair already names.
func tidyImages(images []Image) []Image {
	from := map[string]bool{}
	to := map[string]bool{}
	paired := map[string]bool{}
	for _, i := range images {
		from[i.From] = true
		to[i.To] = true
		if i.From != "" && i.To != "" {
			paired[i.From] = true
			paired[i.To] = true
		}
	}
	return slices.DeleteFunc(images, func(i Image) bool {
		redundantAddition := i.From == "" && (from[i.To] || paired[i.To])
		redundantRemoval := i.To == "" && (to[i.From] || paired[i.From])
		return redundantAddition || redundantRemoval
	})
}

// repositoryOf returns an image's name without its tag or digest.
func repositoryOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	return name
}
