package policy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// The limits on guidelines, in bytes.
const (
	maxGuideline = 16 << 10
	// maxGuidelineSource is how much of a file is searched and masked.
	maxGuidelineSource = 1 << 20
)

// Guideline is a file that holds rules.
type Guideline struct {
	Path string `json:"path"`
	// Cut says that it is over the limit for one file.
	Cut bool `json:"cut,omitempty"`
}

// Guidelines lists the policy's rule files, and then the files with rules for the change's folders, each folder before those below it.
func (f InForce) Guidelines() (found []Guideline) {
	for _, r := range f.Policy.taught {
		found = append(found, Guideline{Path: r.file})
	}
	listed := map[string]bool{}
	for _, file := range f.guidelines.over(f.reviewed) {
		if content := file.read(); len(content.rules) > 0 && !listed[file.path] {
			listed[file.path] = true
			found = append(found, Guideline{file.path, content.cut})
		}
	}
	return found
}

// guidelines holds the default branch's guideline files by the folder that they apply to. The root is ".".
type guidelines map[string][]*guidelineFile

type guidelineFile struct {
	path, folder string
	link         bool
	// read waits until the file is needed, since a large repository has thousands that no change concerns.
	read func() guidelineContent
}

type guidelineContent struct {
	rules []*Rule
	cut   bool
	fault error
}

// findGuidelines goes by the names of a tree's files.
func findGuidelines(t Tree, s Settings, masks *secrets.Rules) guidelines {
	if !s.Guidelines {
		return nil
	}
	links := slices.DeleteFunc(slices.Clone(t.Paths()), func(file string) bool { return !t.Link(file) })
	all := guidelines{}
	type use struct{ file, folder string }
	seen := map[use]bool{}
	for _, f := range formatsWith(s.RuleFiles) {
		files := f.among(t.Paths())
		for _, link := range links {
			if f.leadsThrough(link) {
				files = append(files, f.among(through(t, link))...)
			}
		}
		for _, file := range files {
			folder := f.folder(file)
			if seen[use{file, folder}] {
				continue
			}
			seen[use{file, folder}] = true
			read := sync.OnceValue(func() guidelineContent { return f.read(t, file, masks) })
			all[folder] = append(all[folder], &guidelineFile{file, folder, t.Link(file) || t.Blob(file) == "", read})
		}
	}
	return all
}

// over returns the guideline files of the folders of files and of all above them, from the root down.
func (g guidelines) over(files []string) (found []*guidelineFile) {
	if len(g) == 0 {
		return nil
	}
	for folder := range foldersOf(files) {
		found = append(found, g[folder]...)
	}
	slices.SortFunc(found, func(a, b *guidelineFile) int {
		return cmp.Or(a.rank()-b.rank(), strings.Compare(a.path, b.path), strings.Compare(a.folder, b.folder))
	})
	return found
}

// rank puts a link after the files of its depth, so that a shared text is named by the file that holds it.
func (g *guidelineFile) rank() int {
	rank := 0
	if g.folder != "." {
		rank = 2 * (1 + strings.Count(g.folder, "/"))
	}
	if g.link {
		rank++
	}
	return rank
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

func (f format) read(t Tree, file string, masks *secrets.Rules) guidelineContent {
	source, err := follow(t, file)
	if errors.Is(err, errFolder) && !slices.ContainsFunc(formats, func(known format) bool { return known.glob == f.glob }) {
		return guidelineContent{} // `rule-files` names the folder, whose files are read by themselves
	} else if err != nil {
		return guidelineContent{fault: err}
	}
	content, whole, err := t.Start(source, maxGuidelineSource)
	if err != nil {
		return guidelineContent{fault: err}
	}
	rules, err := f.rules(newDocument(file), withLineFeeds(content))
	read := guidelineContent{cut: !whole}
	if fault, ok := errors.AsType[*Error](err); ok {
		read.fault = fmt.Errorf("line %d: %s", fault.Line, masks.Mask(fault.Message))
	}
	for _, r := range rules {
		if r.Text == "" {
			continue
		}
		masked := masks.MaskFile(source, r.Text) // before the cut, which could leave half a credential
		r.Text = cut(masked, maxGuideline)
		r.file, r.source = file, source
		r.folder = f.folder(file)
		read.rules = append(read.rules, &r)
		read.cut = read.cut || len(masked) > maxGuideline
	}
	return read
}

// guidelineNotices says what is lost of the guidelines for the change. A file that cannot be used is never an error.
func (f InForce) guidelineNotices() (notices []string) {
	var cutFiles, unread, partlyRead []string
	for _, file := range f.guidelines.over(f.reviewed) {
		content := file.read()
		if content.fault != nil && len(content.rules) > 0 {
			partlyRead = append(partlyRead, fmt.Sprintf("`%s` (%v)", file.path, content.fault))
		} else if content.fault != nil {
			unread = append(unread, fmt.Sprintf("`%s` (%v)", file.path, content.fault))
		}
		if content.cut {
			cutFiles = append(cutFiles, "`"+file.path+"`")
		}
	}
	if len(unread) > 0 {
		notices = append(notices, "No review guidelines are read from "+some(unread)+".")
	}
	if len(partlyRead) > 0 {
		notices = append(notices, "Only some of the review guidelines are read from "+some(partlyRead)+".")
	}
	if len(cutFiles) > 0 {
		notices = append(notices, fmt.Sprintf("The review guidelines in %s are cut: one file or entry may give %d KiB, from the file's first %d MiB.",
			some(cutFiles), maxGuideline>>10, maxGuidelineSource>>20))
	}
	_, entries := f.entries(f.reviewed)
	total := 0
	for _, e := range entries {
		total += e.size()
	}
	if room := f.Settings.guidelineRoom(); total > room {
		notices = append(notices, fmt.Sprintf("The review guidelines come to %d bytes. In a prompt that needs more than %d of them, the longest are cut.", total, room))
	}
	return append(notices, f.unmatchedRuleFiles()...)
}

// unmatchedRuleFiles names the globs that look like typos. A parent's are for many repositories, of which some have no such file.
func (f InForce) unmatchedRuleFiles() (notices []string) {
	places := f.Policy.places["rule-files"]
	if !f.Settings.Guidelines || len(places) == 0 || places[0].file != f.Policy.path {
		return nil
	}
	var found []string
	for _, files := range f.guidelines {
		for _, file := range files {
			found = append(found, file.path)
		}
	}
	for _, glob := range f.Settings.RuleFiles {
		if !slices.ContainsFunc(found, Globs{glob}.Match) {
			notices = append(notices, fmt.Sprintf("No file on the default branch matches `%s` in `rule-files`. Globs start at the repository's root.", glob))
		}
	}
	return notices
}

// some lists the first few of items.
func some(items []string) string {
	const few = 5
	slices.Sort(items)
	return text.List(items, few)
}
