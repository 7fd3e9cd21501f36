package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A value with this many characters that nobody could guess is no placeholder. A password needs fewer than a token.
const tokenChars, passwordChars = 10, 3

// echo is the length from which a stretch that comes twice in a value is no chance.
const echo = 6

var (
	// fillers are the words of which people make placeholders, longest first, the rows of a keyboard,
	// and the tokens and UUIDs that manuals show.
	fillers = slices.SortedFunc(strings.FieldsSeq(`
		access account actual admin api app auth bar baz bearer bot change client dummy enter example fake fill foo from generated goes here
		https insert invalid jwt key live long mock name not only own pass password passwd paste personal placeholder private prod put pwd
		real redacted removed replace sample secret services should some string super test testing the this todo token use user valid value
		with your qwertyuiop asdfghjkl zxcvbnm 4ec39hqlyjwdarjtt1zdp7dc bqokikjovbii2hlwgh4olfq2 16c7e42f292c6912e7710c838347ae178b4a
		123e4567-e89b-12d3-a456-426614174000 550e8400-e29b-41d4-a716-446655440000`), func(a, b string) int { return len(b) - len(a) })
	// shortFillers count only at the start of a word.
	shortFillers = regexp.MustCompile(`(?:^|[^a-z0-9])(?:my|me|a|an|is|it|id|in|to|of|db)`)
	// reference matches a value that a shell, a template or a build puts in later.
	reference = regexp.MustCompile(`^["']?(?:\$[A-Za-z_][A-Z_\d]*|\$[a-z_][a-z_.]*(?:[A-Z][a-z]+)*|\$env:\w+|[$#]?\{.*\}#?|\$\(.*\)|<.*>|\[.*\]|` +
		`%[A-Z_]+%|%(?:\(\w+\))?[sv]|__\w+__|@\w+@|[A-Z]+(?:_[A-Z]+)+)["']?$`)
)

// placeholder reports whether value is made up for a reader to replace. It takes away the issuer's marks, filler words, repeats
// and sequences, and looks at what is left, so that adding EXAMPLE to a real credential does not make it one.
func placeholder(value string, marks []string, password bool) bool {
	if reference.MatchString(value) {
		return true
	}
	if len(value) > 2048 {
		return false
	}
	value = strings.ToLower(value)
	explained := make([]bool, len(value))
	explain := func(start, end int) {
		for i := start; i < end; i++ {
			explained[i] = true
		}
	}
	for _, word := range slices.Concat(marks, fillers) {
		for at := 0; strings.Contains(value[at:], word); {
			at += strings.Index(value[at:], word) + len(word)
			explain(at-len(word), at)
		}
	}
	for _, m := range shortFillers.FindAllStringIndex(value, -1) {
		explain(m[0], m[1])
	}
	for _, pattern := range []struct{ back, rise, least int }{{1, 0, 3}, {1, 1, 3}, {2, 1, 8}} { // aaa, abc, a1b2c3d4
		for start, end := 0, pattern.back; end <= len(value); end++ {
			if end == len(value) || !follows(value[end-pattern.back], value[end], pattern.rise) {
				if end-start >= pattern.least {
					explain(start, end)
				}
				start = end - pattern.back + 1
			}
		}
	}
	for end := echo + 1; end <= len(value); end++ {
		if strings.Contains(value[:end-1], value[end-echo:end]) {
			explain(end-echo, end)
		}
	}
	left := 0
	for i := range len(value) {
		if !explained[i] && !strings.ContainsRune(`-_./:=*"' `, rune(value[i])) {
			left++
		}
	}
	return left < passwordChars || !password && left < tokenChars && 2*left < len(value)
}

func follows(a, b byte, rise int) bool {
	return int(b)-int(a) == rise || rise == 1 && a == '9' && b == '0'
}

// words matches a name or a phrase, after the mark of an issuer.
var words = regexp.MustCompile(`^(?:[A-Z]{2}\.)?(?:A?[A-Z]?[a-z]{2,}|I[dnst]|At|My|O[fnr]|[NST]o|[-_.])+[A-Za-z]?\d{0,5}$`)

// inWords also asks for more vowels than random letters tend to have.
func inWords(value string) bool {
	vowels := count(value, func(r rune) bool { return strings.ContainsRune("aeiouyAEIOU", r) })
	return words.MatchString(value) && 4*vowels >= count(value, unicode.IsLetter)
}

func count(s string, is func(rune) bool) (n int) {
	for _, r := range s {
		if is(r) {
			n++
		}
	}
	return n
}

// capitals reports whether s has at least half as many capitals as base64 does.
func capitals(s string) bool { return 5*count(s, unicode.IsUpper) >= len(s) }

var digits = regexp.MustCompile(`\d+`)

// random tells a generated value from a name in code, which has at most one number, and from a phrase.
func random(value string) bool {
	return len(digits.FindAllString(value, 2)) == 2 && strings.Count(value, "-")+strings.Count(value, "_") <= 4
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '\t' || r > '~' })
}

const (
	// chanceMark is the longest mark of an issuer that turns up by chance in the megabytes of an image.
	chanceMark = 5
	// chanceData is more than the other half of an AWS key, which may be written next to its id.
	chanceData = 48
)

// byChance reports whether a match is a stretch of longer base64. Names, paths and lists of tokens do not count as that.
func byChance(secret span, text string, marks []string) bool {
	value := strings.TrimRight(secret.of(text), "=")
	if !slices.ContainsFunc(marks, func(mark string) bool {
		return len(mark) <= chanceMark && strings.HasPrefix(strings.ToLower(value), mark)
	}) {
		return false
	}
	from := max(secret.start-4*chanceData, 0)
	text, secret = text[from:min(secret.end+4*chanceData, len(text))], span{secret.start - from, secret.end - from}
	for _, letters := range []*alphabet{standard64, url64} {
		run := span{letters.start(text, secret.start), letters.end(text, secret.start)}
		if run.end < secret.start+len(value) || any64.start(text, run.start) != run.start || any64.end(text, run.end) != run.end {
			continue
		}
		before, after := text[run.start:secret.start], text[secret.start+len(value):run.end]
		if above := strings.TrimRight(text[:run.start], " \t\r\n"); len(above) < run.start && run.end-run.start >= 60 {
			above = above[letters.start(above, len(above)):]
			if wraps(len(above)) && above[:4] != value[:4] {
				before = above + before
			}
		}
		if before != "" && encoded(before+after, value[:4]) {
			return true
		}
	}
	return false
}

// encoded reports whether data has the mix of letters that base64 has, and is not more tokens with the same mark.
func encoded(data, mark string) bool {
	return len(data) >= chanceData && capitals(data) && 5*count(data, unicode.IsLower) <= 3*len(data) && (mark == "EAAA" || !strings.Contains(data, mark))
}
