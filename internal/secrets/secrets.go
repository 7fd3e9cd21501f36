// Package secrets finds credentials with gitleaks, and masks them.
package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"
)

// Masked stands in for a credential.
const Masked = "[REDACTED]"

// shortest is the length below which a value is too common to mask wherever it
// occurs, such as the placeholder key of a local model.
const shortest = 8

const genericRule = "generic-api-key"

// Leak is a credential in a text.
type Leak struct {
	Rule   string
	Secret string
	// StartLine and EndLine count from 1.
	StartLine, EndLine int
}

// Generic reports whether only the catch-all rule matched, which guesses from names and entropy.
func (l Leak) Generic() bool { return l.Rule == genericRule }

// Find returns the credentials in text, in order. Rules and allowlists that
// name paths are matched against path, which may be empty.
func (r *Rules) Find(path, text string) []Leak {
	var leaks []Leak
	//nolint:staticcheck // gitleaks v8 takes no other type
	for _, f := range r.detector().Detect(detect.Fragment{Raw: text, FilePath: path, StartLine: 1}) {
		if f.Secret == "" || armoured(f.Secret) && !keyMaterial.MatchString(f.Secret) {
			continue // a rule about the file's name alone, or code that only names a key's first and last lines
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
func (r *Rules) Mask(text string) string { return hide(r.Find("", text), text) }

// MaskFile is Mask for a file's content, with the rules that apply only to some paths.
func (r *Rules) MaskFile(path, text string) string { return r.Mask(hide(r.Find(path, text), text)) }

func hide(leaks []Leak, text string) string {
	values := make([]string, len(leaks))
	for i, l := range leaks {
		values[i] = l.Secret
	}
	return NewMasker(values...).Mask(text)
}

// Real drops those of our own keys that are too short to be real. The dummy key
// of a local model can be an ordinary word, which must not be masked in code.
func Real(keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(key) < 2*shortest })
}

// keyMaterial is lines of base64, with the shorter one that ends them.
var keyMaterial = regexp.MustCompile(`(?m)[A-Za-z0-9+/=]{32,}(\s+[A-Za-z0-9+/=]+\r?$)*`)

func armoured(secret string) bool { return strings.HasPrefix(secret, "-----") }

// pieces splits a value by line, so that no excerpt shows a part of it. Of a private key it
// takes only the base64: gitleaks needs the first and last lines to find other keys, and what lies between may be code.
func pieces(value string) []string {
	if armoured(value) {
		value = strings.Join(keyMaterial.FindAllString(value, -1), "\n")
	}
	return strings.Split(value, "\n")
}

// Masker hides known values. It keeps every line break, so line numbers hold.
type Masker struct{ replacer *strings.Replacer }

// NewMasker returns a Masker for values.
func NewMasker(values ...string) Masker {
	var parts []string
	for _, value := range values {
		for _, line := range pieces(value) {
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
