// Package blame reads, in a commit's message, which other commits it holds at fault.
package blame

import (
	"regexp"
	"slices"
	"strings"
)

// Git shortens an id to no fewer than shortestID digits unless told to. Fewer would match issue numbers and words.
const (
	shortestID = 7
	longestID  = 64
)

// Kind is how a message blames a commit.
type Kind int

// The kinds. A partial revert is a Fix, since it does not change every line.
const (
	none Kind = iota
	Fix
	Revert
)

// Mention is something that a message blames, and that looks like a commit's id.
type Mention struct {
	// ID is in lower case, and may be short.
	ID   string
	Kind Kind
}

var (
	// trailer is a line such as "Reviewed-by: …", which starts a new statement.
	trailer = regexp.MustCompile(`^[a-z][a-z-]*:(\s|$)`)
	// wholeLine is a statement that ends with its line, though it has no full stop.
	wholeLine = regexp.MustCompile(`^fixes(: .*[^,]| \S*[#/]\S+)$`)
	// spaced parts words that people write with no space between them.
	spaced = strings.NewReplacer("fixes:", "fixes: ", ",", ", ")
	// linked finds the id in a commit's URL, in owner/name@id, and in what `git describe` prints.
	linked = regexp.MustCompile(`(?:/commits?/(?:\?(?:id|h)=)?|^[\w.-]+/[\w.-]+@|-\d+-g)([0-9a-f]{7,64})(?:$|[#?/&.])`)
)

// In returns what a message blames, in order.
func In(message string) []Mention {
	if !mayHoldID(message) {
		return nil
	}
	message = spaced.Replace(strings.ToLower(message))
	if strings.HasPrefix(message, `revert "`) || strings.HasPrefix(message, `reapply "`) {
		_, message, _ = strings.Cut(message, "\n") // the words of this title are another commit's
	}
	message = strings.TrimPrefix(message, "fix: ") // it gives the kind of commit, and blames nothing
	var mentions []Mention
	for _, sentence := range sentences(message) {
		mentions = append(mentions, blamedIn(sentence)...)
	}
	return mentions
}

// mayHoldID spares most of a long history any closer reading.
func mayHoldID(message string) bool {
	run := 0
	for _, c := range []byte(message) {
		run++
		if !isHex(rune(c)) {
			run = 0
		}
		if run == shortestID {
			return true
		}
	}
	return false
}

func isHex(c rune) bool { return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }

// idIn returns the id that a word is or links to, or "".
func idIn(word string) string {
	if len(word) < shortestID {
		return ""
	}
	if len(word) <= longestID && !strings.ContainsFunc(word, func(c rune) bool { return !isHex(c) }) {
		return word
	}
	if strings.ContainsAny(word, "/-") {
		if m := linked.FindStringSubmatch(word); m != nil {
			return m[1]
		}
	}
	return ""
}

// sentences splits a message into words without their punctuation. It joins wrapped
// lines, and leaves out the title that is often quoted after an id.
func sentences(message string) [][]string {
	var s splitter
	previous := ""
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		bullet := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
		listed := strings.HasSuffix(previous, ":") || bullet && s.afterID()
		if trailer.MatchString(line) || (line == "" || bullet) && !listed || !listed && !s.inTitle() && wholeLine.MatchString(previous) {
			s.end()
		}
		for field := range strings.FieldsSeq(line) {
			s.add(field)
		}
		if line != "" {
			previous = line
		}
	}
	s.end()
	return s.done
}

type splitter struct {
	done  [][]string
	words []string
	// brackets are those still open, and quotes those seen, in the title that is being left out.
	brackets, quotes int
}

func (s *splitter) inTitle() bool { return s.brackets > 0 || s.quotes%2 == 1 }

func (s *splitter) afterID() bool { return len(s.words) > 0 && idIn(s.words[len(s.words)-1]) != "" }

func (s *splitter) end() {
	if len(s.words) > 0 {
		s.done = append(s.done, s.words)
	}
	s.words = nil
	s.brackets, s.quotes = 0, 0
}

func (s *splitter) add(field string) {
	word := strings.Trim(field, "()[]<>\"'`*“”,.:;!?-")
	opensTitle := strings.ContainsAny(field[:1], `("`) && s.afterID() && idIn(word) == ""
	if opensTitle || s.inTitle() {
		s.brackets = max(s.brackets+strings.Count(field, "(")-strings.Count(field, ")"), 0)
		s.quotes += strings.Count(field, `"`)
		if s.inTitle() {
			return
		}
	} else if word != "" {
		s.words = append(s.words, word)
	}
	if strings.ContainsAny(field[len(field)-1:], ".;!?") {
		s.end()
	}
}

func blamedIn(sentence []string) (mentions []Mention) {
	start := 0
	last := none
	for i, word := range sentence {
		id := idIn(word)
		if id == "" {
			continue
		}
		before := sentence[start:i]
		inList := start > 0 && !slices.ContainsFunc(before, func(w string) bool { return !listWords[w] })
		if !inList {
			last = kindAfter(before)
		}
		if last == none && accuses(sentence[i+1:]) {
			last = Fix
		}
		if last != none {
			mentions = append(mentions, Mention{strings.Clone(id), last})
		}
		start = i + 1
	}
	return mentions
}
