package render

import (
	"cmp"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// KnownSecrets holds a release's secrets once they have been asked for.
type KnownSecrets struct {
	once sync.Once
	set  secret.Set
}

// Hider returns all that is secret of the release: its secret values, what it makes of them, and the data of its Secrets.
// Fill and File add what they make later.
func (r *Release) Hider() *secret.Set {
	known := cmp.Or(r.Known, &KnownSecrets{})
	known.once.Do(func() {
		set := &known.set
		for _, text := range slices.Concat(r.Secrets, r.Decrypted) {
			set.AddValues(text)
		}
		set.AddDerived(r.Derived)
		for _, c := range r.Components {
			set.AddDerived(c.Memo.Derived)
			set.AddObjects(c.All())
		}
		// Commands that a status gives must stay whole.
		set.AddPublic(r.Scope.Name, r.Scope.Namespace, r.Scope.Version.String())
		for _, a := range r.Actions {
			set.AddPublic(a.Name)
		}
	})
	return &known.set
}

// Hide takes the secrets of some releases out of a text. Any of them may be nil.
func Hide(text string, releases ...*Release) string {
	if text == "" {
		return ""
	}
	var sets []*secret.Set
	for _, r := range releases {
		if r != nil {
			sets = append(sets, r.Hider())
		}
	}
	return secret.Hide(text, sets...)
}

// Hides returns a function that reports whether a text of an object was made from secret values, however short it is. The
// release may be nil. If the secret values were not traced, every text counts as secret.
func (r *Release) Hides(id object.ID) func(text string) bool {
	if r == nil {
		return secret.None
	}
	var memo Memo
	for _, c := range r.Components {
		if slices.ContainsFunc(c.Objects, func(o *object.Object) bool { return o.ID == id }) {
			memo = c.Memo
			if !memo.Traced && len(r.Secrets) > 0 && c.seesValues() {
				return secret.All
			}
		}
	}
	return func(text string) bool {
		return secret.Holds(text, memo.Derived) || (len(memo.Encrypted) > 0 && slices.Contains(r.Decrypted, text))
	}
}

func sorted(texts []string) []string {
	return orNil(slices.Compact(slices.Sorted(slices.Values(texts))))
}
