package policy

import (
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

const (
	// maxPromptGuidelines is the bytes that guidelines may take in one prompt.
	maxPromptGuidelines = 32 << 10
	// minGuideline is the least that is worth giving of one.
	minGuideline = 256
)

const cutMark = "\n[The rest is cut for length.]"

// Guidance returns what the maintainers say of any of files, as text for a prompt.
// It depends on nothing but files, the policy and the default branch.
func (f InForce) Guidance(files []string) string {
	var b strings.Builder
	for _, e := range f.prompt(files) {
		b.WriteString(e.heading)
		b.WriteString(e.body)
	}
	return b.String()
}

// entry is a rule as one prompt has it.
type entry struct {
	rule          *Rule
	heading, body string
	// copies are the other rules with its text, for which it stands.
	copies []*Rule
}

func (e entry) size() int { return len(e.heading) + len(e.body) }

// prompt returns the entries of a prompt about files. The policy's own rules come first, and are never cut.
func (f InForce) prompt(files []string) []entry {
	own, guidelines := f.entries(files)
	return append(own, fit(guidelines, f.Settings.guidelineRoom())...)
}

// entries returns the rules for any of files, with each text once.
func (f InForce) entries(files []string) (own, guidelines []entry) {
	var all []entry
	withText := map[string]int{}
	add := func(r *Rule, heading string) {
		if !r.matchesAny(files) {
			return
		}
		e := entry{rule: r, heading: heading, body: r.Text}
		if i, seen := withText[r.Text]; seen {
			if all[i].rule.covers(r) {
				all[i].copies = append(all[i].copies, r)
				return
			}
			e.body = "The same as for " + all[i].rule.about() + "."
		} else {
			withText[r.Text] = len(all)
		}
		all = append(all, e)
	}
	for _, r := range f.ownRules {
		add(r, "\n\nThe maintainers say of "+r.about()+": ")
	}
	count := len(all)
	for _, file := range f.guidelines.over(files) {
		for _, r := range file.read().rules {
			add(r, "\n\nThe maintainers' review guidelines for "+r.about()+":\n")
		}
	}
	return all[:count:count], all[count:]
}

// ownRules returns the policy's instructions and rule files as a prompt may have them.
func (p *Policy) ownRules(masks *secrets.Rules) (rules []*Rule) {
	for _, r := range slices.Concat(p.Instructions, p.taught) {
		r.Text = masks.MaskFile(r.source, r.Text)
		rules = append(rules, &r)
	}
	return rules
}

// guidelineRoom is the bytes of a prompt that guidelines may take: at most about an eighth of a context window.
func (s Settings) guidelineRoom() int {
	if s.ContextWindow == 0 {
		return maxPromptGuidelines
	}
	return min(maxPromptGuidelines, s.ContextWindow/2)
}

// fit makes guidelines fit in room bytes. Where they need more, the longest are cut, so that the root's cannot crowd out a folder's.
func fit(all []entry, room int) (kept []entry) {
	var sizes []int
	for _, e := range all {
		sizes = append(sizes, e.size())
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
	used := 0
	for _, e := range all {
		e.body = cut(e.body, max(share-len(e.heading), minGuideline/2))
		used += e.size()
		if used > room {
			return append(kept, entry{rule: &Rule{}, body: cutMark})
		}
		kept = append(kept, e)
	}
	return kept
}

func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Start(s, limit-len(cutMark)) + cutMark
}
