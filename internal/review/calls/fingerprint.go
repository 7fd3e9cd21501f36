package calls

import (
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
func (w Builder) fingerprint(t delegate.Task, files []string) string {
	s := w.InForce.Settings
	parts := []string{w.Version, t.Digest(), t.Model, t.Effort, s.BaseURL, strconv.FormatBool(s.Intent), strconv.Itoa(s.ContextWindow)}
	for _, file := range files {
		parts = append(parts, file, w.Blob(file))
	}
	return text.Digest(parts...)
}

// Credits returns the changed files as credit sees them. Credit stands in for each persona's review of a file
// and for the second opinions on what they found, so it takes the fingerprints of them all.
// generation is whatever else, once it changes, calls for a new review.
func (w Builder) Credits(generation ...string) []ledger.File {
	type review struct {
		persona  *policy.Persona
		guidance string
	}
	known := map[review]string{}
	shared := append([]string{w.secondOpinionFingerprint()}, generation...)
	files := make([]ledger.File, len(w.Plan.Fates))
	for i, fate := range w.Plan.Fates {
		f := fate.File
		files[i].Paths = change.Paths([]*change.File{f})
		if fate.Listed.Status != scorecard.FileReviewed {
			continue
		}
		parts := append([]string{f.Old.Blob, f.New.Blob, strconv.FormatBool(f.New.Link())}, shared...)
		guidance := w.InForce.Guidance([]string{f.Path})
		for _, persona := range fate.Personas {
			r := review{persona, guidance}
			if known[r] == "" {
				known[r] = w.fingerprint(w.task(persona, delegate.Request{Persona: persona.Name, Question: w.question()}, []string{f.Path}), nil)
			}
			parts = append(parts, known[r])
		}
		files[i].Fingerprint = text.Digest(parts...)
	}
	return files
}

func (w Builder) secondOpinionFingerprint() string {
	if !w.InForce.Settings.SecondOpinion {
		return ""
	}
	t := delegate.Task{SecondOpinion: true}
	t.Model, t.Effort = w.InForce.Settings.ModelFor(policy.SecondOpinion)
	return w.fingerprint(t, nil)
}
