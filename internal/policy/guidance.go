package policy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// The limits on guidelines, in bytes.
const (
	maxGuideline        = 16 << 10
	maxPromptGuidelines = 32 << 10
	// maxGuidelineSource is how much of a file is searched and masked.
	maxGuidelineSource = 1 << 20
	// minGuideline is the least that is worth giving of one.
	minGuideline = 256
)

const cutMark = "\n[The rest is cut for length.]"

// Guideline is what one REVIEW.md, or the "Review guidelines" of one AGENTS.md, says of the files in its folder and below.
type Guideline struct {
	Path string `json:"path"`
	// Cut says that it is over the limit for one file.
	Cut  bool `json:"cut,omitempty"`
	text string
}

// guidelines holds the guidelines of each folder that has been looked at. The root is ".".
type guidelines map[string][]Guideline

// Guidelines lists those that concern the change, each folder before those below it.
func (f InForce) Guidelines() []Guideline { return f.guidelines.in(maps.Keys(f.guidelines)) }

func (g guidelines) in(folders iter.Seq[string]) (found []Guideline) {
	for folder := range folders {
		found = append(found, g[folder]...)
	}
	slices.SortFunc(found, func(a, b Guideline) int {
		return cmp.Or(strings.Count(a.Path, "/")-strings.Count(b.Path, "/"), strings.Compare(a.Path, b.Path))
	})
	return found
}

// foldersOf yields, once each, the folders of files and all above them.
func foldersOf(files []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for _, file := range files {
			for folder := path.Dir(file); !seen[folder]; folder = path.Dir(folder) {
				seen[folder] = true
				if !yield(folder) {
					return
				}
			}
		}
	}
}

// Guidance returns what the maintainers say of any of files, as text for a prompt.
// For files of the change, it depends on nothing but files, the policy and the default branch's guidelines.
func (f InForce) Guidance(files []string) string {
	var b strings.Builder
	for _, in := range f.Policy.Instructions {
		if slices.ContainsFunc(files, in.Paths.Match) {
			b.WriteString("\n\nThe maintainers say of " + strings.Join(in.Paths, ", ") + ": " + in.Text)
		}
	}
	if len(f.guidelines) > 0 {
		b.WriteString(fit(f.guidelines.in(foldersOf(files)), f.Settings.guidelineRoom()))
	}
	return b.String()
}

// guidelineRoom is the bytes of a prompt that guidelines may take: at most about an eighth of a context window.
func (s Settings) guidelineRoom() int {
	if s.ContextWindow == 0 {
		return maxPromptGuidelines
	}
	return min(maxPromptGuidelines, s.ContextWindow/2)
}

func (g Guideline) prompt() string {
	about := "every file"
	if folder := path.Dir(g.Path); folder != "." {
		about = "the files in " + text.QuoteName(folder)
	}
	return "\n\nThe maintainers' review guidelines for " + about + ", from " + path.Base(g.Path) + ":\n" + g.text
}

// fit writes guidelines in room bytes. Where they need more, the longest are cut, so that the root's cannot crowd out a folder's.
func fit(all []Guideline, room int) string {
	var prompts []string
	var sizes []int
	for _, g := range all {
		prompt := g.prompt()
		prompts, sizes = append(prompts, prompt), append(sizes, len(prompt))
	}
	slices.Sort(sizes)
	share, left := room, room
	for i, size := range sizes {
		if size > left/(len(sizes)-i) {
			share = max(minGuideline, left/(len(sizes)-i))
			break
		}
		left -= size
	}
	var b strings.Builder
	for _, prompt := range prompts {
		prompt = cut(prompt, share)
		if b.Len()+len(prompt) > room {
			return b.String() + cutMark
		}
		b.WriteString(prompt)
	}
	return b.String()
}

func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Start(s, limit-len(cutMark)) + cutMark
}

// guidelines reads the default branch's guidelines for the files under review. A file that cannot be used is only a notice.
func (r Request) guidelines(s Settings, rules *secrets.Rules) (all guidelines, notices []string) {
	if !s.Guidelines {
		return nil, nil
	}
	all = guidelines{}
	var cutFiles, unread []string
	total := 0
	for folder := range foldersOf(slices.DeleteFunc(slices.Clone(r.Files), s.Excludes)) {
		for _, name := range []string{"AGENTS.md", "REVIEW.md"} {
			g, err := r.guideline(path.Join(folder, name), rules)
			if err != nil {
				unread = append(unread, fmt.Sprintf("`%s` (%v)", g.Path, err))
			}
			if g.Cut {
				cutFiles = append(cutFiles, "`"+g.Path+"`")
			}
			if g.text != "" {
				all[folder], total = append(all[folder], g), total+len(g.prompt())
			}
		}
	}
	if len(unread) > 0 {
		notices = append(notices, "No review guidelines are read from "+some(unread)+".")
	}
	if len(cutFiles) > 0 {
		notices = append(notices, fmt.Sprintf("The review guidelines in %s are cut: one file may give %d KiB, from its first %d MiB.",
			some(cutFiles), maxGuideline>>10, maxGuidelineSource>>20))
	}
	if room := s.guidelineRoom(); total > room {
		notices = append(notices, fmt.Sprintf("The review guidelines come to %d bytes. In a prompt that needs more than %d of them, the longest are cut.", total, room))
	}
	return all, notices
}

func (r Request) guideline(file string, rules *secrets.Rules) (Guideline, error) {
	g := Guideline{Path: file}
	if r.Trusted.Blob(file) == "" {
		return g, nil
	}
	content, whole, err := r.Trusted.Start(file, maxGuidelineSource)
	content = strings.ReplaceAll(content, "\r\n", "\n")
	// A link reads as its target's name: one line, with no section.
	switch {
	case err != nil:
		return g, err
	case path.Base(file) == "AGENTS.md":
		content = reviewSections(content)
	case !strings.Contains(content, "\n") && r.Trusted.Link(file):
		return g, errors.New("a symbolic link, which is never followed")
	}
	content = rules.MaskFile(file, strings.TrimSpace(content)) // before the cut, which could leave half a credential
	g.text, g.Cut = cut(content, maxGuideline), !whole || len(content) > maxGuideline
	return g, nil
}

// some lists the first few of items.
func some(items []string) string {
	const few = 5
	slices.Sort(items)
	return text.List(items, few)
}
