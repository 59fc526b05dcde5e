package render

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/drawn"
)

// password is a value of a Secret.
type password struct {
	secret    object.ID
	key, text string
}

func passwordsIn(objects []*object.Object) (all []password) {
	for _, o := range objects {
		if o.ID.GroupKind() == object.Secret {
			data, _ := o.Content().Object["data"].(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(data)) {
				all = append(all, password{o.ID, key, secret.Decoded(data[key])})
			}
		}
	}
	return all
}

// newPasswords returns the values of a chart's Secrets that hold a draw for which nothing earlier has been found.
func newPasswords(d *draft, finder *drawn.Finder) []password {
	return slices.DeleteFunc(passwordsIn(d.All()), func(p password) bool { return !finder.HoldsNew(p.text) })
}

// randomWord matches a word that is long enough to be a password, or a part of one.
var randomWord = regexp.MustCompile(`[[:alnum:]]{6,}`)

// lostPasswords returns the values of the installed chart's Secrets that were drawn, and that the draft lacks. A value was
// drawn if it has a word that neither the files nor the values of the release explain.
func (a *assembly) lostPasswords(d *draft, finder *drawn.Finder) (lost []password) {
	if a.Installed == nil {
		return nil
	}
	known := fmt.Sprint(a.Installed.Scope, passwordsIn(d.All()), finder.Kept())
	for _, c := range a.Installed.Components {
		if c.Name != d.source.spec.Name {
			continue
		}
		for _, p := range passwordsIn(c.All()) {
			isDrawnAnyway := strings.Contains(p.text, "$2a$") || strings.Contains(p.text, "-----BEGIN CERTIFICATE")
			isLost := func(word string) bool { return !strings.Contains(known, word) && looksDrawn(word) && !a.mentions(word) }
			if !isDrawnAnyway && slices.ContainsFunc(randomWord.FindAllString(p.text, -1), isLost) {
				lost = append(lost, p)
			}
		}
	}
	return lost
}

// looksDrawn is false for what may be a word of a language, as from a file that the release no longer has.
func looksDrawn(word string) bool {
	return len(word) >= 12 || strings.ContainsFunc(word[1:], func(r rune) bool { return !unicode.IsLower(r) })
}

// followRenames gives a new password a lost one, where only that one has its key, or its key with or without a prefix.
// Failing that, a new version that loses one password and draws one has renamed it.
func (a *assembly) followRenames(d *draft, finder *drawn.Finder) {
	fresh := newPasswords(d, finder)
	if len(fresh) == 0 {
		return
	}
	all := passwordsIn(d.All())
	lost := slices.DeleteFunc(a.lostPasswords(d, finder), func(was password) bool {
		return slices.ContainsFunc(all, func(is password) bool { return is.secret == was.secret && is.key == was.key })
	})
	isRenamed := func(was, is password) bool {
		if was.secret == is.secret {
			return a.isNewVersion() && (strings.HasSuffix(was.key, is.key) || strings.HasSuffix(is.key, was.key))
		}
		// Where values list the Secrets, as one for each user, a new one is another user's.
		hasSiblings := slices.ContainsFunc(all, func(other password) bool { return other.key == is.key && other != is })
		return was.key == is.key && !hasSiblings
	}
	for _, is := range fresh {
		fits := slices.DeleteFunc(slices.Clone(lost), func(was password) bool { return !isRenamed(was, is) })
		hasRival := len(fits) == 1 && slices.ContainsFunc(fresh, func(other password) bool { return other != is && isRenamed(fits[0], other) })
		if len(fits) == 1 && !hasRival {
			finder.Compare(is.text, fits[0].text)
		} else if len(lost) == 1 && len(fresh) == 1 && lost[0].secret == is.secret && a.isNewVersion() {
			finder.Compare(is.text, lost[0].text)
		}
	}
}

// isNewVersion reports whether the chart's files, and not its values, are the likely cause of a change.
func (a *assembly) isNewVersion() bool {
	return !a.Installed.Scope.Version.Equal(a.out.Scope.Version) || digest(a.Installed.Scope.Values) == digest(a.out.Scope.Values)
}

// noteRedrawn notes the passwords that are lost while others are drawn, as the one may have taken the other's place.
func (a *assembly) noteRedrawn(d *draft, finder *drawn.Finder) {
	fresh := newPasswords(d, finder)
	if len(fresh) == 0 {
		return
	}
	for _, was := range a.lostPasswords(d, finder) {
		isReplaced := slices.ContainsFunc(fresh, func(is password) bool { return is.secret == was.secret && is.key == was.key })
		isKeyOfCertificate := strings.Contains(was.text, "PRIVATE KEY-----") && !isReplaced
		if isReplaced || (a.isNewVersion() && !isKeyOfCertificate) {
			a.out.Redrawn = append(a.out.Redrawn, fmt.Sprintf("the key %s of %s", was.key, was.secret))
		}
	}
}
