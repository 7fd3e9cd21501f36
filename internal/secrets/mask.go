package secrets

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

// Masked stands in for a credential.
const Masked = "[REDACTED]"

// shortest is the length below which a value is too common to mask wherever it
// occurs, such as the placeholder key of a local model.
const shortest = 8

// Mask hides the credentials that the rules find in text.
func (r *Rules) Mask(text string) string { return NewMasker(Spellings(r.Find("", text))...).Mask(text) }

// MaskFile is Mask for a file's content, with the rules that apply only to some paths.
func (r *Rules) MaskFile(path, text string) string {
	return r.Mask(NewMasker(Spellings(r.Find(path, text))...).Mask(text))
}

// Spellings returns the values for a Masker that hides leaks: as they were written, as they read decoded, and in base64.
func Spellings(leaks []Leak) (values []string) {
	for _, l := range leaks {
		values = append(values, l.spellings...)
		if len(l.Value) >= shortest && len(l.Value) <= reach {
			values = append(values, base64.StdEncoding.EncodeToString([]byte(l.Value)))
		}
	}
	return values
}

// Real drops those of our own keys that are too short to be real. The dummy key
// of a local model can be an ordinary word, which must not be masked in code.
func Real(keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(key) < 2*shortest })
}

// Masker hides known values. It keeps every line break, so line numbers hold.
type Masker struct {
	replacer *strings.Replacer
	parts    []string
}

// fewParts is how many searches for one value together take less time than the replacer's one pass.
const fewParts = 8

// NewMasker returns a Masker for values. It takes each line by itself, so that no excerpt shows a part of one.
// A value between a colon and an at sign, as a URL's password is, keeps those two and may be of any length.
func NewMasker(values ...string) Masker {
	var parts []string
	for _, value := range values {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= shortest || inURL(line) {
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
	parts = slices.Compact(parts)
	for _, part := range parts {
		if inURL(part) {
			pairs = append(pairs, part, ":"+Masked+"@")
		} else {
			pairs = append(pairs, part, Masked)
		}
	}
	return Masker{strings.NewReplacer(pairs...), parts}
}

func inURL(value string) bool { return strings.HasPrefix(value, ":") && strings.HasSuffix(value, "@") }

// Mask hides the known values in text.
func (m Masker) Mask(text string) string {
	if len(m.parts) <= fewParts && !slices.ContainsFunc(m.parts, func(part string) bool { return strings.Contains(text, part) }) {
		return text
	}
	return m.replacer.Replace(text)
}
