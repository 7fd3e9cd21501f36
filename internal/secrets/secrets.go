// Package secrets finds credentials with gitleaks, and masks them.
package secrets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"
)

// Masked stands in for a credential.
const Masked = "[REDACTED]"

// shortest is the length below which a value is too common to mask wherever it
// occurs, such as the placeholder key of a local model.
const shortest = 8

// Leak is a credential in a text.
type Leak struct {
	Rule   string
	Secret string
	// StartLine and EndLine count from 1.
	StartLine, EndLine int
}

// Generic reports whether only the catch-all rule matched, which guesses from names and entropy.
func (l Leak) Generic() bool { return l.Rule == "generic-api-key" }

// Find returns the credentials in text, in order. Rules and allowlists that
// name paths are matched against path, which may be empty.
func (r *Rules) Find(path, text string) []Leak {
	var leaks []Leak
	//nolint:staticcheck // gitleaks v8 takes no other type
	for _, f := range r.detector().Detect(detect.Fragment{Raw: text, FilePath: path, StartLine: 1}) {
		if f.Secret == "" {
			continue // a rule about the file's name alone
		}
		if len(f.Secret) < shortest {
			f.Secret = f.Match // with what surrounds it, it is rare enough to mask
		}
		leaks = append(leaks, Leak{f.RuleID, f.Secret, f.StartLine, f.StartLine + strings.Count(f.Match, "\n")})
	}
	slices.SortFunc(leaks, func(a, b Leak) int {
		return cmp.Or(a.StartLine-b.StartLine, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Secret, b.Secret))
	})
	return leaks
}

// Mask hides the credentials that the rules find in text.
func (r *Rules) Mask(text string) string {
	leaks := r.Find("", text)
	if len(leaks) == 0 {
		return text
	}
	values := make([]string, len(leaks))
	for i, l := range leaks {
		values[i] = l.Secret
	}
	return NewMasker(values...).Mask(text)
}

// Masker hides known values. It keeps every line break, so line numbers hold.
type Masker struct{ replacer *strings.Replacer }

// NewMasker returns a Masker for values. A value of several lines, such as a
// private key, is hidden line by line, so that no excerpt shows a part of it.
func NewMasker(values ...string) Masker {
	var parts []string
	for _, value := range values {
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortest {
				parts = append(parts, line)
			}
		}
	}
	if len(parts) == 0 {
		return Masker{}
	}
	// Longest first, so that a value which starts with another is hidden whole.
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, part := range slices.Compact(parts) {
		pairs = append(pairs, part, Masked)
	}
	return Masker{strings.NewReplacer(pairs...)}
}

// Mask hides the known values in text.
func (m Masker) Mask(text string) string {
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}
