// Package untranslated stops kubectl, which cli-utils links in, from unpacking
// the translations of its help, which would be a third of every command's start (see docs/performance.md).
//
// Go initialises packages in the order of their paths once their imports are
// done, so this package comes before kubectl's commands as long as it imports nothing else.
package untranslated

import "k8s.io/kubectl/pkg/util/i18n"

func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // If it is too late, only time is lost.
}
