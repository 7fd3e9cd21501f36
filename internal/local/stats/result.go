package stats

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

// How many categories or folders are named, and how many reasons for each.
const mostLessons, mostReasons = 5, 3

// Result is the record of a period. Its JSON is the output.
type Result struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Total Figures   `json:"total"`
	// Repositories are those that were read.
	Repositories []Figures     `json:"repositories"`
	Unread       []Unread      `json:"unread"`
	PullRequests []PullRequest `json:"pull_requests"`

	// ended is as in Period.
	ended bool
}

// Figures answer the four questions for one repository, or for all.
type Figures struct {
	Repository string `json:"repository,omitempty"`
	// Reviewed counts the pull requests that have a history. The others are in no figure but NoHistory.
	Reviewed       int `json:"reviewed"`
	PartialHistory int `json:"partial_history"`
	NoHistory      int `json:"no_history"`
	Counts
	Blocked      int `json:"blocked"`
	StillBlocked int `json:"still_blocked"`
	// TypicalBlocked is the median among the pull requests that were blocked and no longer are.
	TypicalBlocked *int64 `json:"typical_blocked_seconds"`
	// TypicalCost is the median among the pull requests whose every run has a price.
	TypicalCost scorecard.Cost `json:"typical_cost_usd"`
	// Worst is the pull request that cost most or, where no cost is known, took most tokens.
	Worst      *PullRequest `json:"worst,omitempty"`
	Categories []Lesson     `json:"categories"`
	Folders    []Lesson     `json:"folders"`
}

// Lesson is a category or a folder whose blockers were let through without a fix.
type Lesson struct {
	Name    string `json:"name"`
	Waived  int    `json:"waived"`
	Refuted int    `json:"refuted"`
	// Reasons are those given most often.
	Reasons []string `json:"reasons"`
}

// NewResult adds up what was read.
func NewResult(period Period, read []Repository, unread []Unread) *Result {
	r := &Result{
		Since: period.Since, Until: period.Until.Truncate(time.Second), ended: period.ended,
		Repositories: []Figures{}, Unread: append([]Unread{}, unread...), PullRequests: []PullRequest{},
	}
	for _, repository := range read {
		r.Repositories = append(r.Repositories, figures(repository.Name, repository.PullRequests))
		r.PullRequests = append(r.PullRequests, repository.PullRequests...)
		r.Unread = append(r.Unread, repository.Damaged...)
	}
	r.Total = figures("", r.PullRequests)
	return r
}

// figures are for all repositories if repository is "".
func figures(repository string, pulls []PullRequest) Figures {
	f := Figures{Repository: repository, Counts: Counts{Gaps: ledger.ClassCounts{}}}
	var costs []float64
	var waits []int64
	categories, folders := groups{}, groups{}
	for i, p := range pulls {
		if p.History == None {
			f.NoHistory++
			continue
		}
		f.count(p)
		if p.Blocked && !p.StillBlocked {
			waits = append(waits, p.BlockedSeconds)
		}
		if p.UnpricedRuns == 0 {
			costs = append(costs, p.Cost.Dollars)
		}
		if f.Worst == nil || cmp.Or(cmp.Compare(p.Cost.Dollars, f.Worst.Cost.Dollars), p.Tokens-f.Worst.Tokens) > 0 {
			f.Worst = &pulls[i]
		}
		for _, b := range p.overruled {
			categories.note(b.Category, b)
			if repository == "" && b.Folder != "" {
				b.Folder = path.Join(p.Repository, b.Folder)
			}
			folders.note(b.Folder, b)
		}
	}
	if len(waits) > 0 {
		f.TypicalBlocked = new(median(waits))
	}
	if len(costs) > 0 && f.Cost.Known {
		f.TypicalCost = scorecard.Cost{Dollars: median(costs), Known: true}
	}
	f.Categories, f.Folders = categories.lessons(), folders.lessons()
	return f
}

func (f *Figures) count(p PullRequest) {
	f.add(p.Counts)
	f.Reviewed++
	if p.History == Partial {
		f.PartialHistory++
	}
	if p.Blocked {
		f.Blocked++
	}
	if p.StillBlocked {
		f.StillBlocked++
	}
}

func median[N int64 | float64](all []N) N {
	slices.Sort(all)
	return (all[(len(all)-1)/2] + all[len(all)/2]) / 2
}

// groups holds the blockers of each category, folder or reason.
type groups map[string][]ledger.Blocker

func (g groups) note(name string, b ledger.Blocker) {
	if name != "" {
		g[name] = append(g[name], b)
	}
}

func (g groups) lessons() []Lesson {
	all := []Lesson{}
	for _, name := range g.largest(mostLessons) {
		lesson, reasons := Lesson{Name: name}, groups{}
		for _, b := range g[name] {
			reasons.note(b.Reason, b)
			if b.Fate == scorecard.Waived {
				lesson.Waived++
			} else {
				lesson.Refuted++
			}
		}
		lesson.Reasons = append([]string{}, reasons.largest(mostReasons)...)
		all = append(all, lesson)
	}
	return all
}

// largest returns the names of the groups with most blockers.
func (g groups) largest(most int) []string {
	names := slices.SortedFunc(maps.Keys(g), func(a, b string) int { return cmp.Or(len(g[b])-len(g[a]), cmp.Compare(a, b)) })
	return names[:min(len(names), most)]
}
