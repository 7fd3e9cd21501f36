package secrets

import "strings"

// pieces holds each stretch of `shortest` bytes of some credentials, so that a part of one is known without the rest.
type pieces map[string]bool

// add leaves out the names and words in value, whose parts ordinary code has too.
func (p pieces) add(value string) {
	for at := 0; at < len(value); at++ {
		end := any64.end(value, at)
		run := value[at:end]
		at = end
		isName := inWords(run) || strings.ContainsAny(run, "-_") && !digits.MatchString(run) && run == strings.ToUpper(run)
		if len(run) < 2*shortest || isName {
			continue
		}
		for i := range len(run) - shortest + 1 {
			p[run[i:i+shortest]] = true
		}
	}
}

// mask hides each stretch of text that is made of pieces, unless it reads as words, as an issuer's mark can.
func (p pieces) mask(text string) string {
	if len(p) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for at := 0; at+shortest <= len(text); at++ {
		if !p[text[at:at+shortest]] {
			continue
		}
		end := at + shortest
		for end < len(text) && p[text[end+1-shortest:end+1]] {
			end++
		}
		if !inWords(text[at:end]) {
			masked.WriteString(text[done:at] + Masked)
			done = end
		}
		at = end - 1
	}
	return masked.String() + text[done:]
}
