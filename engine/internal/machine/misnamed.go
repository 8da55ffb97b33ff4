package machine

import (
	"regexp"
	"slices"
	"strings"
)

// fakeName matches the other names, beside madeUp, that people give an image to see its pull fail.
var fakeName = regexp.MustCompile(`\b(fake|wrong|invalid|bad|missing)[-_]?image\b`)

// misnamed reports whether no registry has the repository: its name is made up, or is a slip for a known official image.
func (i Image) misnamed() bool {
	if i.profile != unknownImage {
		return false
	}
	name, official := strings.CutPrefix(i.Repository, "docker.io/library/")
	if madeUp.MatchString(name) || fakeName.MatchString(name) {
		return true
	}
	return official && slices.ContainsFunc(profiles, func(known *profile) bool {
		return slices.ContainsFunc(known.Names, func(meant string) bool { return isSlip(name, meant) })
	})
}

// isSlip reports whether a name is another with digits or repeats of its last letter added, or with one letter
// added, dropped or swapped with the next. Short names, and changed letters, are too often other real names.
func isSlip(name, meant string) bool {
	const shortest = 5
	if len(meant) < shortest {
		return false
	}
	if rest, found := strings.CutPrefix(name, meant); found && strings.Trim(rest, "0123456789"+meant[len(meant)-1:]) == "" {
		return true
	}
	for name != "" && meant != "" && name[0] == meant[0] {
		name, meant = name[1:], meant[1:]
	}
	added, dropped := name != "" && name[1:] == meant, meant != "" && name == meant[1:]
	return added || dropped || len(meant) > 1 && name == meant[1:2]+meant[:1]+meant[2:]
}
