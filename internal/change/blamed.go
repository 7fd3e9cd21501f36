package change

import (
	"context"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change/blame"
	"github.com/council-action/council-action/internal/text"
)

// Blamed is a step of a branch's history that later commits hold at fault.
type Blamed struct {
	Landed
	// Fixes are in the order in which they reached the branch.
	Fixes []Fix
}

// Fix is a commit that blames a step. It may have reached the branch in a merge.
type Fix struct {
	Landed
	// Named is the commit that its message names: the step, or one that the step merged.
	Named  string
	Revert bool
}

// BlameSearch is what the messages of a branch's history blame.
type BlameSearch struct {
	// Blamed are newest first.
	Blamed []Blamed
	// Commits is how many messages were read.
	Commits int
	// LeftOut counts the mentions that gave no step, by the reason.
	LeftOut map[LeftOut]int
}

// LeftOut is why a blamed id gives no step to review.
type LeftOut int

// The reasons.
const (
	usable LeftOut = iota
	// NotInHistory is an id of no commit that had reached the branch by then.
	NotInHistory
	// Ambiguous is a short id of several such commits.
	Ambiguous
	// MergedWithFix is a commit whose fault never was on the branch.
	MergedWithFix
	// Relanded is a revert that was reverted, which brings a change back and finds no fault in the revert.
	Relanded
	// NoParent is the first commit, or one at the edge of a shallow clone.
	NoParent
)

// pastCommit is a commit of a branch's whole history.
type pastCommit struct {
	Landed
	parents  []*pastCommit
	mentions []blame.Mention
	// message is kept only if there are mentions.
	message string
	// step is the commit with which it reached the first-parent history, and age that step's distance from the tip.
	step *pastCommit
	age  int
	// placed says that step is certain. Beyond a shallow clone's edge, an old commit of the branch looks like one that a merge brought.
	placed bool
	// undoes says that it takes a change back.
	undoes bool
}

// FindBlamed reads every message in the history of tip, with one git command.
func (r *Repo) FindBlamed(ctx context.Context, tip string) (BlameSearch, error) {
	if tip == "" { // a repository with no commit
		return BlameSearch{}, nil
	}
	commits, err := r.pastCommits(ctx, tip)
	if err != nil {
		return BlameSearch{}, err
	}
	steps := firstParents(commits[len(commits)-1])
	cut := len(r.Parents(ctx, steps[len(steps)-1].Commit)) > 0
	place(commits, steps, cut)

	byID := slices.SortedFunc(slices.Values(commits), func(a, b *pastCommit) int { return strings.Compare(a.Commit, b.Commit) })
	slices.SortStableFunc(commits, func(a, b *pastCommit) int { return b.age - a.age })
	search := BlameSearch{Commits: len(commits), LeftOut: map[LeftOut]int{}}
	fixes := map[*pastCommit][]Fix{}
	// lastFix is the step that brought each blamed step's latest fix.
	lastFix := map[*pastCommit]*pastCommit{}
	for _, c := range commits {
		c.undoes = c.looksLikeRevert()
		for _, mention := range c.mentions {
			named, why := c.resolve(mention, byID)
			if named != nil && mention.Kind == blame.Revert && why != MergedWithFix {
				c.undoes = !named.undoes
			}
			if why != usable {
				search.leaveOut(mention, why)
				continue
			}
			known := fixes[named.step]
			fix := Fix{Landed: c.Landed, Named: named.Commit, Revert: mention.Kind == blame.Revert}
			switch {
			case len(known) > 0 && known[len(known)-1].Commit == c.Commit:
				known[len(known)-1].Revert = known[len(known)-1].Revert || fix.Revert
			case len(c.parents) > 1 && lastFix[named.step] == c.step: // a merge that repeats what its commits say
			default:
				fixes[named.step], lastFix[named.step] = append(known, fix), c.step
			}
		}
	}
	for _, step := range steps {
		if len(fixes[step]) > 0 {
			search.Blamed = append(search.Blamed, Blamed{step.Landed, fixes[step]})
		}
	}
	return search, nil
}

func (s *BlameSearch) leaveOut(mention blame.Mention, why LeftOut) {
	// Without both a digit and a letter, it is more likely an issue's number or a word such as "defaced".
	if why != NotInHistory || strings.ContainsAny(mention.ID, "0123456789") && strings.ContainsAny(mention.ID, "abcdef") {
		s.LeftOut[why]++
	}
}

// pastCommits returns the history of tip, each commit after its parents. It keeps few messages, since all can be a gigabyte.
func (r *Repo) pastCommits(ctx context.Context, tip string) (commits []*pastCommit, _ error) {
	cmd := r.command(ctx, "rev-list", "--topo-order", "--reverse", "--encoding=UTF-8", landedFormat, tip, "--")
	seen := map[string]*pastCommit{}
	err := eachRecord(cmd, 0, func(record string) {
		c := parsePastCommit(strings.Trim(record, "\n"), seen)
		seen[c.Commit] = c
		commits = append(commits, c)
	})
	return commits, err
}

// parsePastCommit links a commit to those of its parents that were seen.
func parsePastCommit(record string, seen map[string]*pastCommit) *pastCommit {
	step, parents, message := parseLanded(record)
	c := &pastCommit{Landed: step, mentions: blame.In(message)}
	for _, parent := range parents {
		if seen[parent] != nil {
			c.parents = append(c.parents, seen[parent])
		}
	}
	if len(c.parents) > 0 {
		c.Parent = c.parents[0].Commit
	}
	if len(c.mentions) > 0 {
		c.message = message
	}
	return c
}

func firstParents(tip *pastCommit) []*pastCommit {
	steps := []*pastCommit{tip}
	for c := tip; len(c.parents) > 0; c = c.parents[0] {
		steps = append(steps, c.parents[0])
	}
	return steps
}

// place gives each commit the oldest step that holds it. cut says that the steps end at the edge of a shallow clone.
func place(commits, steps []*pastCommit, cut bool) {
	for age, step := range slices.Backward(steps) {
		for todo := []*pastCommit{step}; len(todo) > 0; {
			c := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			if c.step == nil {
				c.step, c.age = step, age
				todo = append(todo, c.parents...)
			}
		}
	}
	for _, c := range commits {
		c.placed = !cut || c.step == c || slices.ContainsFunc(c.parents, func(p *pastCommit) bool { return p.placed })
	}
}

// looksLikeRevert goes by git's own title, or by a merge that brings nothing but a revert.
func (c *pastCommit) looksLikeRevert() bool {
	if len(c.parents) == 2 {
		merged := c.parents[1]
		return merged.undoes && len(merged.parents) == 1 && merged.parents[0].step != c.step
	}
	return strings.HasPrefix(c.Title, `Revert "`) && !strings.HasPrefix(c.Title, `Revert "Revert "`)
}

// resolve finds the commit that c mentions. A short id that was clear when it was written stays so, whatever came later.
func (c *pastCommit) resolve(mention blame.Mention, byID []*pastCommit) (*pastCommit, LeftOut) {
	var matches []*pastCommit
	i, _ := slices.BinarySearchFunc(byID, mention.ID, func(other *pastCommit, id string) int { return strings.Compare(other.Commit, id) })
	for ; i < len(byID) && strings.HasPrefix(byID[i].Commit, mention.ID); i++ {
		if byID[i].age >= c.age {
			matches = append(matches, byID[i])
		}
	}
	if len(matches) == 0 {
		return nil, NotInHistory
	}
	if len(matches) > 1 {
		said := text.OneLine(c.message)
		matches = slices.DeleteFunc(matches, func(m *pastCommit) bool { return m.Title == "" || !strings.Contains(said, m.Title) })
	}
	if len(matches) != 1 {
		return nil, Ambiguous
	}
	switch named := matches[0]; {
	case !named.placed || named.step.Parent == "":
		return named, NoParent
	case named.step == c.step:
		return named, MergedWithFix
	case named.undoes && mention.Kind == blame.Revert:
		return named, Relanded
	default:
		return named, usable
	}
}
