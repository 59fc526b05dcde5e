package changeset

import (
	"bytes"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// mount is a claim, or a claim template, that a workload uses.
type mount struct {
	claim    object.ID
	template bool
	// volume is the name that the workload's pods have for it.
	volume   string
	workload object.ID
}

// mountsOf returns the claims that a workload names, and its claim templates. The workload may be nil.
func mountsOf(o *object.Object) (mounts []mount) {
	if o == nil || !o.ID.KeepsPods() || !bytes.Contains(o.JSON, []byte("Claim")) { // Most workloads need no decoding.
		return nil
	}
	content := o.Content()
	for _, volume := range object.Maps(object.PodTemplate(content), "spec", "volumes") {
		if name := object.Text(volume, "persistentVolumeClaim", "claimName"); name != "" {
			claim := object.ID{Kind: object.Claim.Kind, Namespace: o.ID.Namespace, Name: name}
			mounts = append(mounts, mount{claim: claim, volume: object.Text(volume, "name"), workload: o.ID})
		}
	}
	for _, template := range object.ClaimTemplates(content) {
		volume := strings.TrimSuffix(template.Name, "-"+o.ID.Name+"-")
		mounts = append(mounts, mount{claim: template, template: true, volume: volume, workload: o.ID})
	}
	return mounts
}

// Used returns the objects among some, the claims that their workloads name, and their claim templates.
func Used(objects []*object.Object) sets.Set[object.ID] {
	used := sets.New[object.ID]()
	for _, o := range objects {
		used.Insert(o.ID)
		for _, m := range mountsOf(o) {
			used.Insert(m.claim)
		}
	}
	return used
}

// stored returns the claims that exist for a mount.
func (m mount) stored(source Source) ([]object.ID, error) {
	if m.template {
		return source.Claims(m.claim)
	}
	if source.InUse(m.claim) == nil {
		if exists, err := source.Exists(m.claim); !exists {
			return nil, err
		}
	}
	return []object.ID{m.claim}, nil
}

// move is what a hop does to the storage that is in use.
type move struct {
	source Source
	// changed has the objects of the release that are new, or have other content.
	changed []*object.Object
	// dropped has the mounts that their workloads lose.
	dropped []mount
	losses  []Loss
}

// leftBehind returns the data that goes out of use, if the release starts on empty volumes in its place. A release that
// only drops a part of the product, with its data, starts on none.
func leftBehind(release []*object.Object, departures []Departure, source Source) ([]Loss, error) {
	m := move{source: source}
	for _, d := range departures {
		m.noteDeparture(d)
	}
	for _, o := range release {
		if before := source.InUse(o.ID); before == nil || before.Hash != o.Hash {
			m.noteChange(before, o)
		}
	}
	if len(m.losses)+len(m.dropped) == 0 {
		return nil, nil
	}
	if err := m.keepUnused(release); err != nil || len(m.losses) == 0 {
		return nil, err
	}
	for _, o := range m.changed {
		if empty, err := m.startsEmpty(o); empty || err != nil {
			return m.losses, err
		}
	}
	return nil, nil
}

func (m *move) noteDeparture(d Departure) {
	if m.source.InUse(d.Object.ID) == nil {
		return
	}
	if d.Deleted() {
		m.dropped = append(m.dropped, mountsOf(d.Object)...)
	}
	for _, data := range d.Leaves {
		if data.GroupKind() == object.Claim || data.Custom() {
			m.losses = append(m.losses, Loss{Data: data, Holder: d.Object.ID, Deleted: slices.Contains(d.Fate.Takes, data)})
		}
	}
}

// noteChange notes an object that is new, or has changed. A StatefulSet whose pods get other numbers loses its mounts too.
func (m *move) noteChange(before, o *object.Object) {
	m.changed = append(m.changed, o)
	now := mountsOf(o)
	for _, was := range mountsOf(before) {
		if !slices.ContainsFunc(now, func(is mount) bool { return is.claim == was.claim }) || (was.template && renumbered(before, o)) {
			m.dropped = append(m.dropped, was)
		}
	}
}

func renumbered(before, after *object.Object) bool {
	if before == nil || after.ID.GroupKind() != object.StatefulSet {
		return false
	}
	was, _ := object.Ordinals(before.Content())
	is, _ := object.Ordinals(after.Content())
	return was != is
}

// keepUnused adds the claims of the dropped mounts to the losses, and takes out each claim that the release still mounts.
func (m *move) keepUnused(release []*object.Object) error {
	// A template that is mounted and dropped at once is that of a StatefulSet with other numbers.
	mounted := sets.New[object.ID]()
	renumberedTemplates := sets.New[object.ID]()
	for _, o := range release {
		for _, is := range mountsOf(o) {
			if slices.Contains(m.dropped, is) {
				renumberedTemplates.Insert(is.claim)
			} else {
				mounted.Insert(is.claim)
			}
		}
	}
	known := sets.New[object.ID]()
	for _, loss := range m.losses {
		known.Insert(loss.Data)
	}
	for _, was := range m.dropped {
		claims, err := was.stored(m.source)
		if err != nil {
			return err
		}
		var holder object.ID
		if was.template && !renumberedTemplates.Has(was.claim) {
			holder = was.claim
		}
		for _, claim := range claims {
			if !known.Has(claim) {
				known.Insert(claim)
				m.losses = append(m.losses, Loss{Data: claim, Holder: holder})
			}
		}
	}
	m.losses = slices.DeleteFunc(m.losses, func(l Loss) bool {
		return !l.Deleted && (mounted.Has(l.Data) || mounted.Has(l.Data.Template()))
	})
	return nil
}

// startsEmpty reports whether an object that is new or changed starts without data: it is storage that does not exist yet,
// or a workload that goes on without its claim.
func (m *move) startsEmpty(o *object.Object) (bool, error) {
	before := m.source.InUse(o.ID)
	if o.ID.KeepsPods() {
		return m.runsEmpty(before, o)
	}
	sameKind := slices.ContainsFunc(m.losses, func(l Loss) bool { return l.Holder.GroupKind() == o.ID.GroupKind() })
	isResource := o.ID.Custom() && (sameKind || rules.IsData(o.Content()))
	if before != nil || (!isResource && !isEmptyClaim(o)) {
		return false, nil
	}
	exists, err := m.source.Exists(o.ID)
	return !exists, err
}

// runsEmpty is startsEmpty for a workload. Where it names a new claim, that claim is judged by itself.
func (m *move) runsEmpty(before, o *object.Object) (bool, error) {
	if renumbered(before, o) {
		return true, nil
	}
	had := mountsOf(before)
	gains := false
	for _, is := range mountsOf(o) {
		if slices.ContainsFunc(had, func(was mount) bool { return was.claim == is.claim }) {
			continue
		}
		gains = true
		if claims, err := is.stored(m.source); is.template && len(claims) == 0 {
			return true, err
		}
	}
	scratch := sets.New[string]()
	for _, volume := range object.Maps(object.PodTemplate(o.Content()), "spec", "volumes") {
		if volume["emptyDir"] != nil || volume["ephemeral"] != nil {
			scratch.Insert(object.Text(volume, "name"))
		}
	}
	return slices.ContainsFunc(m.dropped, func(was mount) bool {
		lost := slices.IndexFunc(m.losses, func(l Loss) bool { return l.Data == was.claim || l.Data.Template() == was.claim })
		if lost < 0 {
			return false
		}
		succeeds := was.workload.Name == o.ID.Name
		takesItsPlace := scratch.Has(was.volume) && (succeeds || before == nil)
		wasTheReleases := m.losses[lost].Holder != object.ID{}
		return takesItsPlace || (succeeds && wasTheReleases && !gains)
	}), nil
}

// isEmptyClaim reports whether an object is a claim that names neither a volume nor a source of data.
func isEmptyClaim(o *object.Object) bool {
	if o.ID.GroupKind() != object.Claim {
		return false
	}
	content := o.Content().Object
	return object.Text(content, "spec", "volumeName")+object.Text(content, "spec", "dataSource", "name")+
		object.Text(content, "spec", "dataSourceRef", "name") == ""
}
