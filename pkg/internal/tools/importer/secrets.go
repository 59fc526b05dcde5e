package importer

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// findSecrets picks the values for which there is no reason to write them in the clear.
func (im *importer) findSecrets(ctx context.Context, i *Imported, t *tracer) error {
	i.secretValues = api.Values{}
	var secrets, inHarmlessFields, pins []leaf
	for _, l := range leavesOf(i.values) {
		text := l.text()
		// A bare word that is all of some other field may be a password that happens to be a name too.
		_, fillsField := slices.BinarySearch(t.output.others, text)
		isPublished := secret.Mentions(t.output.published, text) && (!fillsField || strings.ContainsAny(text, "./"))
		switch {
		case im.isCleared(l.String()):
		case l.in(i.fromSecrets) != nil, slices.Contains(t.output.inSecrets, text):
			secrets = append(secrets, l)
		case secret.Mentions(i.chartText, text), isPublished:
		case isAmount(l.value) && pin.MatchString(text):
			pins = append(pins, l)
		case isAmount(l.value):
		case strings.Contains(t.output.harmless, text):
			inHarmlessFields = append(inHarmlessFields, l)
		default:
			secrets = append(secrets, l)
		}
	}
	secrets = append(secrets, t.reaching(inHarmlessFields, func(o output) []string { return o.others })...)
	secrets = append(secrets, t.reaching(pins, func(o output) []string { return o.inSecrets })...)
	for _, l := range secrets {
		i.secretValues = catalog.MergeAsHelm(i.secretValues, l.unit().only(i.values))
	}
	for _, l := range leavesOf(i.secretValues) {
		i.SecretPaths = append(i.SecretPaths, l.unit().String())
	}
	i.SecretPaths = slices.Compact(i.SecretPaths)
	return ctx.Err() // A rendering that was cut short has told nothing.
}

var (
	pin         = regexp.MustCompile(`^\d{4,}$`)
	shortNumber = regexp.MustCompile(`^-?\d{1,5}(\.\d{1,3})?$`)
	amountText  = regexp.MustCompile(`^(\d{1,3}|\d{1,4}(\.\d)?([mshdk%]|ms|[KMGT]i?B?)|true|false)$`)
)

// isAmount reports whether a value is too plain to be a password: a count, a port, a size or a length of time.
func isAmount(value any) bool {
	if text, isText := value.(string); isText {
		return amountText.MatchString(text)
	}
	return shortNumber.MatchString(fmt.Sprint(value))
}

// isCleared reports whether the request overrules that a key, or a key above it, is secret.
func (im *importer) isCleared(path string) bool {
	found := false
	for _, key := range im.Clear {
		if path == key || strings.HasPrefix(path, key+".") || strings.HasPrefix(path, key+"[") {
			im.cleared[key] = true
			found = true
		}
	}
	return found
}

// checkCleared refuses a key to be cleared that no release has.
func (im *importer) checkCleared() error {
	for _, key := range im.Clear {
		if !im.cleared[key] {
			return fmt.Errorf("--clear %s: there is no such value\n  give a key as import lists it, such as auth.username", key)
		}
	}
	return nil
}
