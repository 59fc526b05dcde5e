package render

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// noteRandom gives a fingerprint to each value that differs in a steady rendering, which may be nil.
func (d *draft) noteRandom(steady []*object.Object) {
	objects := d.All()
	if len(steady) != len(objects) {
		return
	}
	d.random = map[*object.Object]map[string]string{}
	for i, o := range objects {
		if o.Hash == steady[i].Hash {
			continue
		}
		d.random[o] = map[string]string{}
		fixed := valuesOf(steady[i])
		for place, text := range valuesOf(o) {
			standIn, isPlaced := fixed[place]
			if !isPlaced { // Its key is random.
				standIn = steady[i].Hash
			}
			if text != standIn {
				d.random[o][place] = digest(steady[i].ID, place, standIn)[:16]
				d.Memo.Random = append(d.Memo.Random, d.random[o][place])
			}
		}
	}
	d.Memo.Random = sorted(d.Memo.Random)
}

// keepAlike keeps what no draw has explained: a value of a Secret that is made in the same way and of the same things as
// before, such as a salted hash. It leaves a chart's certificates and keys, which must stay pairs.
func (a *assembly) keepAlike(d *draft, hasNewPasswords bool) error {
	earlier := a.earlierComponents(d)
	if len(earlier) == 0 {
		return nil
	}
	before := byID(earlier[0].Objects)
	for i, o := range d.Objects {
		if d.random[o] == nil || o.ID.GroupKind() != object.Secret || before[o.ID] == nil {
			continue
		}
		content := o.Content()
		data, _ := content.Object["data"].(map[string]any)
		was, _ := before[o.ID].Content().Object["data"].(map[string]any)
		for key, value := range data {
			isAlike := slices.Contains(earlier[0].Memo.Random, d.random[o]["/data/"+key])
			mayBeOfNewPassword := hasNewPasswords && strings.Contains(secret.Decoded(value), "$2a$")
			if isAlike && was[key] != nil && !mayBeOfNewPassword && !holdsPEM.MatchString(secret.Decoded(value)) {
				data[key] = was[key]
			}
		}
		kept, err := object.New(content, o.Source)
		if err != nil {
			return err
		}
		d.Objects[i] = kept
		d.random[kept] = d.random[o]
	}
	return nil
}

// holdsPEM matches a certificate or a key, also in base64.
var holdsPEM = regexp.MustCompile(`-----BEGIN |LS0tLS1CRUdJTi`)

// earlierComponents returns the components that a draft takes the place of, the newest first.
func (a *assembly) earlierComponents(d *draft) (found []Component) {
	for _, release := range a.Earlier {
		if release == nil {
			continue
		}
		for _, c := range release.Components {
			if c.Name == d.source.spec.Name && c.Chart == d.Chart {
				found = append(found, c)
			}
		}
	}
	return found
}

// carryOver makes a draft count as unchanged, with its certificates and other random values as they were, if an earlier
// component differs from it in nothing else.
func (a *assembly) carryOver(d *draft) {
	if a.Live == nil || a.Steady || a.shadow != nil {
		return
	}
	candidates := a.earlierComponents(d)
	at := slices.IndexFunc(candidates, d.hasOutputOf)
	if at < 0 {
		return
	}
	earlier := candidates[at]
	if len(d.random) > 0 {
		d.Objects = earlier.Objects
		d.Hooks = earlier.Hooks
	}
	d.Inputs = earlier.Inputs
	d.Memo.Revision = earlier.Memo.Revision
}

func (d *draft) hasOutputOf(earlier Component) bool {
	sameSteps := len(d.Objects) == len(earlier.Objects) && reflect.DeepEqual(d.hookSettings(), earlier.hookSettings())
	return sameSteps && slices.EqualFunc(d.All(), earlier.All(), func(is, was *object.Object) bool {
		if is.Hash == was.Hash || d.random[is] == nil || is.GVK() != was.GVK() {
			return is.Hash == was.Hash
		}
		// fixed returns the content without the values that are made in the same way as before.
		fixed := func(o *object.Object) map[string]any {
			content := o.Content().Object
			object.EditLeaves(content, func(place string, value any) any {
				if slices.Contains(earlier.Memo.Random, d.random[is][place]) {
					return random
				}
				return value
			})
			return content
		}
		return reflect.DeepEqual(fixed(was), fixed(is))
	})
}
