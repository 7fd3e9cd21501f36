package policy

import "slices"

// HoldsRules reports whether a file is of a kind that rules are read from. The change's own copy of one proves nothing.
func (f InForce) HoldsRules(file string) bool {
	isOfFormat := func(kind format) bool { return len(kind.among([]string{file})) > 0 }
	return f.Policy.Owns(file) || slices.ContainsFunc(formatsWith(f.Settings.RuleFiles), isOfFormat)
}
