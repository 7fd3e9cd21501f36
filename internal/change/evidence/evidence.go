// Package evidence checks that a finding's quote is really in the file, says
// where, and derives the finding's id from what it found.
package evidence

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// The names under which the model sees the head's files, the changed files as they were, and the list of those.
const (
	Folder     = "head"
	BaseFolder = "base"
	ChangeList = "changed.txt"
)

// Match is where a quote was found.
type Match struct {
	scorecard.Location
	ID string
	// Removed says that the quote holds removed lines.
	Removed bool
	// Changed says that it holds an added or removed line.
	Changed bool
	// Touches says that it holds any line of a hunk, context included.
	Touches bool
	// InDiff says that Location lies within one hunk, on the head's side.
	InDiff bool
	// Whole says that the quote is whole lines, not a part of one.
	Whole bool
	// Text is the matched lines without their indentation.
	Text []string
	// Quote is the code that matched, with no prefix of a listing. If it holds removed lines, it is those alone.
	Quote string
	// Lead is how many bytes of Quote come before the line that ties it to the change.
	Lead int
	// Lines are the matched lines, as the change numbers them.
	Lines []change.Line

	head *change.Version
}

// Checker looks for quotes in a head and its change. It is safe for concurrent use.
type Checker struct {
	read    func(path string) (string, error)
	mask    func(path, content string) string
	changed map[string]*change.File

	mu    sync.Mutex
	cache map[string]*source
}

// NewChecker returns a Checker over the changed files, and the head's other
// files as read returns them, which may be with bytes that are not UTF-8.
// mask hides credentials as they were hidden from the model.
func NewChecker(files []*change.File, read func(path string) (string, error), mask func(path, content string) string) *Checker {
	c := &Checker{read: read, mask: mask, changed: map[string]*change.File{}, cache: map[string]*source{}}
	for _, f := range files {
		if f.Moved() {
			c.changed[f.Old.Path] = f // removed lines may be cited under the old name
		}
	}
	for _, f := range files {
		c.changed[f.Path] = f
	}
	return c
}

// Find looks for quote in the file that target names, nearest to the lines it cites.
func (c *Checker) Find(target, quote string) (Match, bool) {
	cited, lines := scorecard.ParseTarget(strings.TrimSpace(target)), parseQuote(quote)
	for _, path := range Spellings(cited.Path) {
		src := c.source(path)
		if src == nil {
			continue
		}
		for all := range src.readings(quote) {
			if found, ok := all.find(lines, cited); ok {
				return src.match(found), true
			}
		}
	}
	return Match{}, false
}

// Located is a checked finding, with where its quote was found unless it is unverified.
type Located struct {
	scorecard.Checked
	Match Match
	// Retracted says that it is a misquote which the model left out when it was sent back.
	Retracted bool
}

// Check gives a finding its id, place and status.
func (c *Checker) Check(f scorecard.Finding) Located {
	m, ok := c.Find(f.Target, f.Evidence)
	if ok {
		return Located{Checked: m.Place(f), Match: m}
	}
	cited := scorecard.ParseTarget(strings.TrimSpace(f.Target))
	cited.Path = strings.TrimPrefix(strings.TrimPrefix(cited.Path, "./"), Folder+"/")
	first, _, _ := strings.Cut(strings.TrimSpace(f.Evidence), "\n")
	f.Suggestion = ""
	return Located{Checked: scorecard.Checked{ID: id(cited.Path, strings.TrimSpace(first), "unverified"), Status: scorecard.Unverified, Location: cited, Finding: f}}
}

// At is the match of head lines that we found ourselves, in a file of the head.
func (c *Checker) At(place scorecard.Location) Match {
	if src := c.source(place.Path); src != nil && place.StartLine >= 1 && place.EndLine <= len(src.head) {
		return src.match(candidate{lines: src.head[place.StartLine-1 : place.EndLine], whole: true})
	}
	return Match{Location: place, ID: id(place.Path, "", "file")}
}

// Place puts a finding on the matched lines.
func (m Match) Place(f scorecard.Finding) scorecard.Checked {
	f.Suggestion = m.usable(f.Suggestion)
	status := scorecard.OutsideChange
	if m.Touches {
		status = scorecard.Open
	}
	return scorecard.Checked{ID: m.ID, Status: status, Location: m.Location, Finding: f, Removed: m.Removed, InDiff: m.InDiff}
}

// Spellings lists what a model may have meant by path, likeliest first.
func Spellings(path string) []string {
	paths := []string{path}
	if unquoted, err := strconv.Unquote(`"` + strings.Trim(path, `"`) + `"`); err == nil {
		paths = append(paths, unquoted) // a prompt quotes a name with odd bytes
	}
	for _, p := range paths {
		p = strings.TrimPrefix(p, "./")
		paths = append(paths, p, strings.TrimPrefix(p, Folder+"/"), strings.TrimPrefix(p, BaseFolder+"/"))
	}
	return slices.Compact(paths)
}

func (c *Checker) source(path string) *source {
	c.mu.Lock()
	defer c.mu.Unlock()
	src, seen := c.cache[path]
	if seen {
		return src
	}
	if f := c.changed[path]; f != nil && len(f.Hunks) > 0 {
		src = newSource(f, c.mask)
	} else if content, err := c.read(path); err == nil {
		src = newSource(&change.File{Path: path, New: change.VersionOf(content)}, c.mask)
	}
	c.cache[path] = src
	return src
}

// id is stored by users in waivers, so its recipe must never change.
func id(path, line, occurrence string) string { return text.Digest(path, line, occurrence)[:12] }
