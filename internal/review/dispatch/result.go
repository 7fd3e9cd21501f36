package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Call is one delegation to be made.
type Call struct {
	Task delegate.Task
	// Files are all that it is given. The first is the one that a second opinion is about.
	Files []string
	// Personas are those whose scorecards get its failures.
	Personas []string
	// Finding is the id that a second opinion or recheck is about.
	Finding string
	// Fingerprint is shared by the calls that may stand in for this one. It leaves out Codex's version, which a collecting job does not know.
	Fingerprint string
	// Tokens estimates its first request and answer.
	Tokens int
}

func (c Call) request(model string, tokens int) budget.Request {
	return budget.Request{Model: model, Tokens: tokens, Review: c.Task.Kind == delegate.Review}
}

// Result is what became of a call.
type Result struct {
	Call Call `json:"-"`
	delegate.Outcome
	// Withheld is the class of why it was not made, or did not finish, and Why the cause.
	Withheld scorecard.Class `json:"withheld,omitempty"`
	Why      string          `json:"why,omitempty"`
	Reused   bool            `json:"reused,omitempty"`
	// Origin identifies the run of a shard that got it.
	Origin string `json:"origin,omitempty"`
	// Others are further results of a review, from shards that were run again. Only their findings count.
	Others []Result `json:"-"`
}

// All returns the result, and then its Others.
func (r Result) All() []Result { return append([]Result{r}, r.Others...) }

// Answer returns the opinion that a second opinion or recheck gave, or nil if there is none to trust.
func (r Result) Answer() *scorecard.Opinion {
	if r.Withheld != "" || !r.Response.Covered() {
		return nil
	}
	return r.Opinion
}

// Gaps returns the coverage that the call lost or recovered.
func (r Result) Gaps() (gaps []scorecard.Gap) {
	c := r.Call
	about := ""
	files := r.Call.Files
	if c.Task.Kind.AsksOpinion() {
		about, files = fmt.Sprintf("The %s on `%s`: ", c.Task.Kind, c.Finding), files[:1]
	}
	for _, persona := range c.Personas {
		for _, f := range r.Response.Failures {
			gaps = append(gaps, scorecard.Gap{Class: f.Class, Persona: persona, Message: about + f.Message, Files: files, Recovered: f.Recovered})
		}
		if r.Withheld != "" {
			gaps = append(gaps, scorecard.Gap{Class: r.Withheld, Persona: persona, Message: about + r.Withheld.Message(r.Why), Files: files})
		}
		for _, u := range r.Unreviewed {
			if named := named(c.Files, u.Path); len(named) > 0 && c.Task.Kind == delegate.Review {
				cause := fmt.Sprintf("The model says that it did not review this: %s.", strings.TrimRight(text.Clip(u.Reason, 600), ". "))
				gaps = append(gaps, scorecard.Gap{Class: scorecard.NotReviewed, Persona: persona, Message: scorecard.NotReviewed.Message(cause), Files: named})
			}
		}
	}
	return gaps
}

// named returns those of files that a model may mean by name, which can be a folder.
func named(files []string, name string) []string {
	names := evidence.Spellings(strings.TrimSuffix(scorecard.ParseTarget(strings.TrimSpace(name)).Path, "/"))
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return name == "." || name == evidence.Folder || change.Within(file, name) })
	})
}

// covered reports whether the call lost no coverage.
func (r Result) covered() bool {
	return r.Response.Status == delegate.OK && !slices.ContainsFunc(r.Gaps(), func(g scorecard.Gap) bool { return !g.Recovered })
}
