package conductor

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// cards gathers each persona's scorecard, and the gaps.
type cards struct {
	plan      *Plan
	byPersona map[string]*scorecard.Scorecard
	findings  []*finding
	gaps      []scorecard.Gap
	// lost holds the class of the first gap that cost each file its review.
	lost    map[string]scorecard.Class
	waivers map[string]*scorecard.Waiver
	expired []policy.Waiver
}

func newCards(p *Plan, commented []scorecard.Waiver) *cards {
	c := &cards{
		plan: p, byPersona: map[string]*scorecard.Scorecard{}, gaps: slices.Clone(p.gaps),
		lost: map[string]scorecard.Class{}, waivers: map[string]*scorecard.Waiver{},
	}
	for _, w := range p.policy.Waivers {
		if w.Expired(time.Now()) {
			c.expired = append(c.expired, w)
		} else {
			c.waivers[w.ID] = &w.Waiver
		}
	}
	for _, w := range commented {
		c.waivers[w.ID] = &w
	}
	return c
}

func (c *cards) waived(id string) bool { return c.waivers[id] != nil }

func (c *cards) of(persona string) *scorecard.Scorecard {
	if c.byPersona[persona] == nil {
		c.byPersona[persona] = &scorecard.Scorecard{Persona: persona, Findings: []scorecard.Checked{}}
	}
	return c.byPersona[persona]
}

func (c *cards) add(persona string, f scorecard.Checked) {
	if f.Personas = []string{persona}; c.waived(f.ID) && f.Status != scorecard.Refuted {
		f.Status, f.Waiver = scorecard.Waived, c.waivers[f.ID]
	}
	c.of(persona).Findings = append(c.of(persona).Findings, f)
}

func (c *cards) addOwn(own map[string][]scorecard.Checked) {
	for persona, findings := range own {
		for _, f := range findings {
			c.add(persona, f)
		}
	}
}

// addReviews checks each finding's evidence. The findings join the scorecards once second opinions are in.
func (c *cards) addReviews(reviews []*call, h *head) []*finding {
	for _, review := range reviews {
		for _, gap := range c.addGaps(review, review.task.Persona, review.files, "") {
			for _, file := range gap.Files {
				if !gap.Recovered && c.lost[file] == "" {
					c.lost[file] = gap.Class
				}
			}
		}
		for _, f := range review.Response.Findings {
			c.findings = append(c.findings, &finding{h.Check(f), review})
		}
	}
	return c.findings
}

func (c *cards) addOpinions(o opinions, h *head) {
	for _, opinion := range o.calls {
		for _, f := range o.about[opinion] {
			c.addGaps(opinion, f.from.task.Persona, []string{f.Path}, fmt.Sprintf("Second opinion on `%s`: ", f.ID))
			if opinion.Opinion != nil && opinion.Response.Covered() {
				f.weigh(opinion.Opinion, h)
			}
		}
	}
}

// addGaps records what went wrong with a call, and returns those gaps.
func (c *cards) addGaps(from *call, persona string, files []string, about string) (gaps []scorecard.Gap) {
	card := c.of(persona)
	card.Failures = append(card.Failures, from.Response.Failures...)
	for _, f := range from.Response.Failures {
		gaps = append(gaps, scorecard.Gap{Class: f.Class, Persona: persona, Message: about + f.Message, Files: files, Recovered: f.Recovered})
	}
	if class := from.Withheld; class != "" {
		cause := map[scorecard.Class]string{
			scorecard.OverBudget:   fmt.Sprintf("The delegation did not fit in the budget of %d tokens.", c.plan.Settings.MaxTokens),
			scorecard.ShardMissing: "No shard's output holds this delegation for this commit.",
			scorecard.Cancelled:    "The run was cancelled before the delegation finished.",
		}[class]
		gaps = append(gaps, scorecard.Gap{Class: class, Persona: persona, Message: about + class.Message(cause), Files: files})
	}
	c.gaps = append(c.gaps, gaps...)
	return gaps
}

func (c *cards) toChair(gapsAccepted *scorecard.Waiver) *scorecard.Report {
	for _, f := range c.findings {
		c.add(f.from.task.Persona, f.Checked)
	}
	var all []scorecard.Scorecard
	for _, persona := range slices.Sorted(maps.Keys(c.byPersona)) {
		all = append(all, *c.byPersona[persona])
	}
	gate := c.plan.gate()
	gate.GapsAccepted = gapsAccepted

	r := scorecard.Chair(all, c.gaps, gate)
	r.Base, r.Head, r.Files, r.Notices = c.plan.Base, c.plan.Head, slices.Clone(c.plan.Files), slices.Clone(c.plan.notices)
	for i, f := range r.Files {
		if class := c.lost[f.Path]; class != "" {
			r.Files[i].Status, r.Files[i].Reason = scorecard.FileGap, string(class)
		}
	}
	for _, w := range c.expired {
		if slices.ContainsFunc(r.Open(), func(f scorecard.Checked) bool { return f.ID == w.ID }) {
			r.Notices = append(r.Notices, fmt.Sprintf("The waiver of `%s` at `%s` expired after %s.", w.ID, w.By, w.Expires.Format(time.DateOnly)))
		}
	}
	return r
}
