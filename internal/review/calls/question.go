package calls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/opinion"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// What one question shows at most.
const (
	maxClaims  = 20
	maxUnshown = 100
)

// Questions makes a call of each second opinion, dispute and recheck. batches are those of this run's reviews.
func (b Builder) Questions(questions []opinion.Question, batches []plan.Batch) (calls []dispatch.Call) {
	for _, q := range questions {
		f := q.Findings[0]
		t := delegate.Task{Kind: q.Kind, Holds: b.holds(q)}
		var files []string
		switch q.Kind {
		case delegate.Recheck:
			t.Question, t.Material, files = b.recheck(q)
		case delegate.Dispute:
			t.Material, files = b.disputed(q)
			t.Question, t.Objection = "Does the finding stand?", q.Plea.Reason
		default:
			t.Question, t.Material, files = b.secondOpinion(q, batches)
		}
		files = append([]string{f.Path}, slices.DeleteFunc(files, func(file string) bool { return file == f.Path })...)
		t.Persona = f.Persona()
		t.Target = f.Ref()
		t.ContextFiles = files[1:]
		t.TimeoutSeconds = b.settings.timeout
		t.Guidance = b.settings.guidance(files)
		t.Model, t.Effort = b.settings.modelFor(policy.SecondOpinion)

		var personas []string
		for _, f := range q.Findings {
			personas = append(personas, f.Persona())
		}
		slices.Sort(personas)
		fingerprint := b.fingerprint(t, files)
		if q.Kind == delegate.Dispute { // each gets its own hearing, even in the words of an earlier one
			fingerprint = text.Digest(fingerprint, q.Plea.Comment)
		}
		calls = append(calls, dispatch.Call{
			Task: t, Files: files, Personas: slices.Compact(personas), Finding: f.ID, Tokens: t.EstimatedTokens(), Fingerprint: fingerprint,
		})
	}
	return calls
}

// holds returns the test of whether an answer's quote is there. One that fails it is sent back.
func (b Builder) holds(q opinion.Question) func(target, quote string) bool {
	f := q.Findings[0]
	return func(target, quote string) bool {
		if _, isRule := b.settings.findRule(f.Path, target, quote); isRule || b.workspace.Holds(target, quote) {
			return true
		}
		if q.Since == nil {
			return false
		}
		_, _, removedSince := q.Since.Find(target, quote)
		return removedSince || f.Gone && quote == "" // code that is gone needs no proof
	}
}

func (b Builder) disputed(q opinion.Question) (material string, files []string) {
	f := q.Findings[0]
	parts := b.plan.PartsOf(append([]string{f.Path}, f.From...))
	if part := b.plan.PartAt(f.Location); part != nil {
		parts = []*plan.Part{part}
	}
	return claims("Claim", q.Findings) + b.workspace.MaskDiff(plan.Diff(parts)), plan.Paths(parts)
}

func (b Builder) secondOpinion(q opinion.Question, batches []plan.Batch) (question, material string, files []string) {
	f := q.Findings[0]
	parts := b.plan.PartsOf(append([]string{f.Path}, f.From...))
	if !f.Carried() {
		parts = batches[f.Batch].Parts
	}
	question = "Is the claim true?"
	switch part := b.plan.PartAt(f.Location); {
	case f.Status == scorecard.Unverified:
		question += " What it quotes is not in that file. If it is true all the same, uphold it and quote the lines that it is about. " +
			"If it is about code that does not exist, do not uphold it."
	case f.Status == scorecard.OutsideChange:
		question += " Its lines are outside the change. If this change causes the failure, uphold the claim and quote the changed line " +
			"that causes it. If the failure was there before, uphold it and leave the quote empty."
	case part != nil:
		parts = []*plan.Part{part}
	}
	material = claims("Claim", q.Findings)
	if len(q.Lesser) > 0 {
		question += " The minor remarks on the same line are only context, and are no reason to uphold it."
		material += claims("Minor remark", q.Lesser)
	}
	if o := q.Settled; o != nil {
		question += " Another claim about this line was withdrawn, on the proof that is shown. If this claim is that one in other words, quote the same proof."
		material += fmt.Sprintf("Proof against the other claim: %q\nAt: %s\nBecause: %q\n\n", o.Evidence, text.QuoteName(o.Target), o.Reason)
	}
	return question, material + b.workspace.MaskDiff(plan.Diff(parts)), plan.Paths(parts)
}

func (b Builder) recheck(q opinion.Question) (question, material string, files []string) {
	f := q.Findings[0]
	question = "The quoted code is still there. Does the claim still hold? If not, quote code that the changes shown added, removed or re-indented, and that fixes it."
	switch {
	case f.Left:
		question = "The quoted code is no longer part of this change: the base branch has it, or it was put back as it was. " +
			"If the defect is gone, do not uphold the claim. If this change causes the failure, uphold it and quote the changed line that causes it. " +
			"If the failure is there without this change, uphold it and leave the quote empty."
	case f.Gone:
		question = "The quoted code is no longer in the change. Is the defect gone with it? If it was only moved or rewritten, uphold the claim and quote the code that has it now."
	}
	heading := "What changed since the claim was last checked:\n"
	changed := slices.Clone(q.Since.Files)
	switch {
	case q.Since.Whole:
		heading = "The whole change:\n"
	case len(changed) == 0 && !f.Gone:
		question = "The code is as it was, and the maintainers' guidance has changed. Does the claim still hold under it? If not, quote the rule that accepts this."
		heading = ""
	}

	own := func(file *change.File) bool { return file.Path == f.Path }
	if i := slices.IndexFunc(changed, own); i > 0 {
		changed = slices.Concat(changed[i:i+1], changed[:i], changed[i+1:])
	}
	parts, unshown := b.plan.Fit(changed)
	material = claims("Claim", q.Findings) + heading + b.workspace.MaskDiff(q.Since.Mask(plan.Diff(parts)))
	for i, name := range unshown {
		if i == maxUnshown {
			material += fmt.Sprintf("\nAnd %d more files.", len(unshown)-i)
			break
		}
		material += "\nAlso changed, and not shown whole: " + text.QuoteName(name)
	}
	return question, material, slices.Compact(append(plan.Paths(parts), unshown...))
}

// claims lists each distinct claim, in an order that does not depend on which persona answered first.
func claims(label string, findings []ledger.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s: %q\nAt: %s\nQuoting: %q\n\n", label, text.Clip(f.Claim, 4000), text.QuoteName(f.Ref()), text.Clip(f.Evidence, 8000)))
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return strings.Join(all[:min(len(all), maxClaims)], "")
}
