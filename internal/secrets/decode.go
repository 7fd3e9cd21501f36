package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/zricethezav/gitleaks/v8/detect/codec"

	"github.com/council-action/council-action/internal/text"
)

// escape matches the longer escapes: a terminal's colours in a notebook's output, and ASCII in JSON, URLs and HTML.
var escape = regexp.MustCompile(`^(?:\\u001[bB]\[[\d;]*m|(?:\\u00|\\x|%)([2-7][[:xdigit:]]|0[9aAdD])|&(?:quot|apos|amp|lt|gt|#\d\d|#x[[:xdigit:]]{2});)`)

// strayByte is how a model is shown a byte that is not UTF-8. Its digits would run into a credential that follows it.
var strayByte = regexp.MustCompile(`^\\x[89a-f][0-9a-f]`)

var shortEscapes = map[byte]string{'"': `"`, '\'': "'", '\\': `\`, '/': "/", 'n': "\n", 'r': "\r", 't': "\t"}

// unescape undoes the escapes that keep a rule from seeing where a value starts and ends.
func unescape(text string) (edits []edit) {
	for at := 0; ; {
		i := strings.IndexAny(text[at:], `\%&`)
		at += i
		if i < 0 || at+1 == len(text) {
			return edits
		}
		rest := text[at:min(at+32, len(text))]
		if plain, ok := shortEscapes[rest[1]]; ok && rest[0] == '\\' {
			// The rules expect the line break that ends a string, and most lines of a notebook have no other escape.
			if !strings.HasPrefix(rest, `\n"`) {
				edits = append(edits, edit{source: span{at, at + 2}, text: plain})
			}
			at += 2
		} else if m := escape.FindStringSubmatch(rest); m != nil {
			char, _ := hex.DecodeString(m[1])
			if rest[0] == '&' {
				char = []byte(html.UnescapeString(m[0]))
			}
			edits = append(edits, edit{source: span{at, at + len(m[0])}, text: string(char)})
			at += len(m[0])
		} else if m := strayByte.FindString(rest); m != "" {
			edits = append(edits, edit{source: span{at, at + len(m)}, text: string(utf8.RuneError)})
			at += len(m)
		} else {
			at++
		}
	}
}

// shortestRun is the least that gitleaks decodes.
const shortestRun = 16

// alphabet is a set of bytes.
type alphabet [256]bool

func newAlphabet(signs string) *alphabet {
	var a alphabet
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + signs {
		a[c] = true
	}
	return &a
}

var standard64, url64, any64 = newAlphabet("+/"), newAlphabet("-_"), newAlphabet("+/-_")

// end returns where the run of the alphabet's bytes from at ends.
func (a *alphabet) end(text string, at int) int {
	for at < len(text) && a[text[at]] {
		at++
	}
	return at
}

// start returns where the run of the alphabet's bytes up to at starts.
func (a *alphabet) start(text string, at int) int {
	for at > 0 && a[text[at-1]] {
		at--
	}
	return at
}

func paddedEnd(text string, at int) int { return len(text) - len(strings.TrimLeft(text[at:], "=")) }

// toURL64 gives base64 of either alphabet, padded, wrapped or neither, one spelling that gitleaks decodes.
var toURL64 = strings.NewReplacer("+", "-", "/", "_", "=", "", "\n", "", "\r", "", " ", "", "\t", "")

// decodeRuns decodes each run of base64 or hex that holds text.
func decodeRuns(text string) (edits []edit) {
	decode := func(s span) bool {
		s.end = paddedEnd(text, s.end)
		run := toURL64.Replace(s.of(text))
		plain, _ := codec.NewDecoder().Decode(run, nil)
		if plain == run { // gitleaks refuses a run with no digit, as that of an AWS key can be, and any text but ASCII
			plain = textOf(run)
			if plain == "" || 4*strays(plain) > utf8.RuneCountInString(plain) {
				return false
			}
		}
		edits = append(edits, edit{source: s, text: plain})
		return true
	}
	for at, unwrapped := 0, 0; at < len(text); at++ {
		run := span{at, any64.end(text, at)}
		at = run.end
		if run.end-run.start < shortestRun || !startsAsText(run.of(text)) {
			continue
		}
		if run.start >= unwrapped {
			unwrapped = wrappedEnd(text, run)
			if unwrapped > run.end && decode(span{run.start, unwrapped}) {
				at = unwrapped
				continue
			}
		}
		decode(run)
	}
	return edits
}

// textOf decodes hex or unpadded URL-safe base64, and is "" for anything else.
func textOf(run string) string {
	data, err := hex.DecodeString(run)
	if err != nil {
		data, err = base64.RawURLEncoding.DecodeString(run)
	}
	if err != nil {
		return ""
	}
	return text.Decode(data)
}

// strays counts the characters that text has few of, such as Latin-1's accents, and binary data many.
func strays(s string) int {
	return count(s, func(r rune) bool { return r < '\t' || r == utf8.RuneError })
}

// startsAsText spares the decoder the many long names in code, and images. Two accents and a character that is cut in two still pass.
func startsAsText(run string) bool {
	return strays(textOf(toURL64.Replace(run[:shortestRun]))) <= 3
}

// wraps reports whether tools wrap base64 at this width.
func wraps(width int) bool { return width >= 60 && width <= 80 && width%4 == 0 }

// nextLine returns the run that starts the next line, if only white space follows at on this one.
func nextLine(text string, at int) span {
	rest := strings.TrimPrefix(text[at:], "\r")
	if !strings.HasPrefix(rest, "\n") {
		return span{at, at}
	}
	start := len(text) - len(strings.TrimLeft(rest[1:], " \t"))
	return span{start, any64.end(text, start)}
}

// wrappedEnd returns where base64 ends whose first line is run.
func wrappedEnd(text string, run span) int {
	for width := run.end - run.start; wraps(width) && run.end-run.start == width; {
		next := nextLine(text, run.end)
		if next.start == next.end || next.end < len(text) && !strings.ContainsRune("=\r\n\"'`", rune(text[next.end])) {
			break
		}
		run = next
	}
	return run.end
}
