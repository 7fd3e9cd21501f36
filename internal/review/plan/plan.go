// Package plan decides each changed file's fate, and shares the diff out in batches. It calls no model.
package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

const (
	maxFiles   = 50_000
	skipAuthor = "author"
)

// Plan says what will become of each changed file.
type Plan struct {
	// Fates holds every changed file, in order.
	Fates []Fate
	// Loaded are the files that were read. Those that are skipped are still searched for credentials.
	Loaded []*change.File

	Options
	// room is how many bytes of diff a delegation gets.
	room     int
	personas []*policy.Persona
}

// Options are what the event says of a plan.
type Options struct {
	// SkipAuthor says that the policy wants no model to review this author's changes.
	SkipAuthor bool
	// FirstCommit says that a change with no base is no scan that was asked for, so its `paths` may match nothing.
	FirstCommit bool
}

// New reads the changed files, and decides who reviews each.
func New(ctx context.Context, c *change.Change, in policy.InForce, opt Options) (*Plan, error) {
	files, err := inScope(c, in.Settings, opt)
	if err != nil {
		return nil, err
	}
	r, err := newRules(ctx, c, files, in)
	if err != nil {
		return nil, err
	}
	p := &Plan{Options: opt, room: room(in.Settings), personas: r.personas}
	for _, f := range files {
		if f.Moved() && r.comesIntoView(f) {
			f.TreatAsNew()
		}
		if !f.Submodule && !f.SameContent() && !everyPath(f, in.Settings.Excludes) {
			p.Loaded = append(p.Loaded, f)
		}
	}
	if err := c.Repo.Load(ctx, p.Loaded); err != nil {
		return nil, err
	}
	for _, f := range files {
		fate := r.fate(f)
		if opt.SkipAuthor && fate.Listed.Status != scorecard.FileSkipped {
			fate = skipped(f, skipAuthor)
		}
		p.Fates = append(p.Fates, fate)
	}
	return p, nil
}

// inScope returns the files that the report lists. A scan does not list what lies outside its paths.
func inScope(c *change.Change, s policy.Settings, opt Options) ([]*change.File, error) {
	files := c.Files
	if c.Commits.Scan() && len(s.Paths) > 0 {
		files = slices.DeleteFunc(slices.Clone(files), func(f *change.File) bool { return !s.Paths.Match(f.Path) })
		if len(files) == 0 && !opt.FirstCommit {
			return nil, policy.Usage(fmt.Errorf("paths: %q matches no tracked file: globs start at the repository's root, as in src/** or **/*.go",
				strings.Join(s.Paths, ", ")))
		}
	}
	count := 0
	for _, f := range files {
		if !everyPath(f, s.Excludes) {
			count++
		}
	}
	if count > maxFiles {
		return nil, fmt.Errorf("%d files are to be reviewed, over the limit of %d: narrow the review with `paths` or `exclude`", count, maxFiles)
	}
	return files, nil
}

// Files returns every changed file as the report lists it, as reviewed if a batch has it.
func (p *Plan) Files() []scorecard.File {
	files := make([]scorecard.File, len(p.Fates))
	for i, fate := range p.Fates {
		files[i] = fate.Listed
	}
	return files
}

// Gaps returns the coverage that is lost before any delegation.
func (p *Plan) Gaps() (gaps []scorecard.Gap) {
	for _, fate := range p.Fates {
		gaps = append(gaps, fate.Gaps...)
	}
	return gaps
}

// Batches returns the batches in the order in which they run, riskiest first.
func (p *Plan) Batches() []Batch { return p.BatchesWithout(nil) }

// BatchesWithout is Batches of the files that have no credit.
func (p *Plan) BatchesWithout(credited map[string]bool) (all []Batch) {
	shares := map[*policy.Persona][]*Part{}
	for _, fate := range p.Fates {
		if credited[fate.File.Path] {
			continue
		}
		for _, persona := range fate.Personas {
			shares[persona] = append(shares[persona], fate.Parts...)
		}
	}
	for _, persona := range p.personas {
		all = append(all, batches(persona, shares[persona], p.room)...)
	}
	return byRisk(all)
}

// PartAt returns the part of the diff that holds place, or nil.
func (p *Plan) PartAt(place scorecard.Location) *Part {
	for _, fate := range p.Fates {
		if fate.File.Path != place.Path {
			continue
		}
		if i := slices.IndexFunc(fate.Parts, func(part *Part) bool { return part.lastLine() >= place.StartLine }); i >= 0 {
			return fate.Parts[i]
		}
	}
	return nil
}

// PartsOf returns as much of the diff of files as fits in one delegation.
func (p *Plan) PartsOf(files []string) []*Part {
	var changed []*change.File
	for _, fate := range p.Fates {
		if len(fate.Parts) > 0 && slices.Contains(files, fate.File.Path) {
			changed = append(changed, fate.File)
		}
	}
	parts, _ := p.Fit(changed)
	return parts
}

// Fit returns as much of the diff of any files as fits in one delegation, in their order, and the paths of those that are not whole in it.
func (p *Plan) Fit(files []*change.File) (parts []*Part, left []string) {
	limit := p.room
	for _, f := range files {
		all, _ := split(f, limit)
		fitted := len(all) > 0 && (len(parts) == 0 || fits(append(slices.Clip(parts), all[0]), limit))
		if fitted {
			parts = append(parts, all[0])
		}
		if !fitted || len(all) > 1 {
			left = append(left, f.Path)
		}
	}
	return parts, left
}
