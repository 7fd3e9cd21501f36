package calls

import (
	"maps"
	"slices"
	"strconv"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// fingerprint is the one test of "the same review": two delegations that share it may stand in for each other,
// whether through the cache, a shard's output or the ledger's credit. files are those of the head that the task is about.
//
// A setting that could change an answer must be in it, or in the task. A test lists those that cannot.
func (b Builder) fingerprint(t delegate.Task, files []string) string {
	s := b.settings
	parts := []string{b.version, t.Digest(), t.Model, t.Effort, s.baseURL, strconv.FormatBool(s.intent), strconv.Itoa(s.contextWindow)}
	for _, file := range files {
		parts = append(parts, file, b.change.Head.Blob(file))
	}
	return text.Digest(parts...)
}

// Credits returns the changed files as credit sees them. Credit stands in for each persona's review of a file
// and for the second opinions on what they found, so it takes the fingerprints of them all.
// generation is whatever else, once it changes, calls for a new review.
func (b Builder) Credits(generation ...string) []ledger.File {
	type review struct {
		persona  *policy.Persona
		guidance string
	}
	known := map[review]string{}
	shared := append([]string{b.secondOpinionFingerprint()}, generation...)
	files := make([]ledger.File, len(b.plan.Fates))
	for i, fate := range b.plan.Fates {
		f := fate.File
		files[i].Paths = change.Paths([]*change.File{f})
		files[i].Scanned = b.change.Commits.Scan()
		if fate.Listed.Status != scorecard.FileReviewed {
			continue
		}
		parts := append([]string{f.Old.Blob, f.New.Blob, strconv.FormatBool(f.New.Link())}, shared...)
		guidance := b.settings.guidance([]string{f.Path})
		for _, persona := range fate.Personas {
			r := review{persona, guidance}
			if known[r] == "" {
				known[r] = b.fingerprint(b.task(persona, delegate.Request{Persona: persona.Name, Question: b.question()}, []string{f.Path}), nil)
			}
			parts = append(parts, known[r])
		}
		files[i].Fingerprint = text.Digest(parts...)
	}
	return files
}

func (b Builder) secondOpinionFingerprint() string {
	if !b.settings.secondOpinion {
		return ""
	}
	t := delegate.Task{Kind: delegate.SecondOpinion}
	t.Model, t.Effort = b.settings.modelFor(policy.SecondOpinion)
	return b.fingerprint(t, nil)
}

// Briefing digests what the repository tells its reviewers of this change: the rules, and the personas' texts.
// Unlike a fingerprint, it does not depend on the provider or on Codex.
func (b Builder) Briefing() string {
	told := map[string]bool{}
	for _, fate := range b.plan.Fates {
		if len(fate.Personas) > 0 {
			told[b.settings.guidance([]string{fate.File.Path})] = true
		}
		for _, persona := range fate.Personas {
			told[persona.Name] = true
			told[persona.Brief] = true
			told[persona.Schema] = true
		}
	}
	return text.Digest(slices.Sorted(maps.Keys(told))...)
}
