// Package untranslated keeps kubectl's packages from loading their translations as the program starts, which takes a third
// of that time. It has to be initialised before them, and is: it imports so little that its path puts it first.
package untranslated

import "k8s.io/kubectl/pkg/util/i18n"

func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // if it is too late, that only costs time
}
