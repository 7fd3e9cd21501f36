package conductor

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

const maxFiles = 50_000

// The rules by which a file is skipped.
const (
	skipExcluded  = "excluded"
	skipGenerated = "generated"
	skipBinary    = "binary"
	skipSubmodule = "submodule"
	skipNoChange  = "no_content_change"
	skipNoPersona = "no_persona"
)

var lockFiles = strings.Fields(`.terraform.lock.hcl Cargo.lock Chart.lock Gemfile.lock Package.resolved Pipfile.lock Podfile.lock
	bun.lock composer.lock deno.lock flake.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json
	packages.lock.json pdm.lock pnpm-lock.yaml poetry.lock pubspec.lock uv.lock yarn.lock`)

var minifiedEndings = []string{".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map"}

// Plan says what will become of each changed file.
type Plan struct {
	*Subject
	// Files holds every changed file, as reviewed if a batch has it.
	Files []scorecard.File
	// Batches are in the order in which they run, riskiest first. A shard has only its own.
	Batches []*Batch

	personas []*policy.Persona
	// generated holds the paths that the base marks linguist-generated.
	generated map[string]bool
	// loaded are the files that were read. Those that are skipped are still searched for credentials.
	loaded []*change.File
	parts  map[string][]*part
	gaps   []scorecard.Gap
}

// NewPlan reads the changed files, and shares them out among the personas.
func NewPlan(ctx context.Context, s *Subject) (*Plan, error) {
	p := &Plan{Subject: s, Files: []scorecard.File{}, parts: map[string][]*part{}}
	for _, name := range s.Settings.Personas {
		persona, _ := s.policy.Persona(name) // the settings hold only known names
		p.personas = append(p.personas, persona)
	}
	if s.Base == "" && len(s.Settings.Paths) > 0 {
		s.files = slices.DeleteFunc(s.files, func(f *change.File) bool { return !s.Settings.Paths.Match(f.Path) })
		if len(s.files) == 0 {
			return nil, Usage(fmt.Errorf("paths: %q matches no tracked file: globs start at the repository's root, as in src/** or **/*.go",
				strings.Join(s.Settings.Paths, ", ")))
		}
	}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	shares := map[*policy.Persona][]*part{}
	for _, f := range s.files {
		p.Files = append(p.Files, p.assign(f, shares))
	}
	for _, persona := range p.personas {
		p.Batches = append(p.Batches, batches(persona, shares[persona])...)
	}
	p.Batches = slices.DeleteFunc(p.Batches, func(b *Batch) bool { return !b.inShard(s.Settings.Shard, s.Settings.Shards) })
	sortByRisk(p.Batches)
	return p, nil
}

func (p *Plan) load(ctx context.Context) (err error) {
	var paths []string
	count := 0
	for _, f := range p.files {
		if paths = append(paths, f.Path); f.Moved() {
			paths = append(paths, f.Old.Path)
		}
		if !everyPath(f, p.excluded) {
			count++
		}
	}
	if count > maxFiles {
		return fmt.Errorf("%d files are to be reviewed, over the limit of %d: narrow the review with `paths` or `exclude`", count, maxFiles)
	}
	attributesOf := p.Base
	if p.Base == "" {
		attributesOf = p.Commits.Files
	}
	if p.generated, err = p.repo.Generated(ctx, attributesOf, paths); err != nil {
		return err
	}
	for _, f := range p.files {
		if f.Moved() && p.comesIntoView(f) {
			f.TreatAsNew()
		}
		if !f.Submodule && !f.SameContent() && !everyPath(f, p.excluded) {
			p.loaded = append(p.loaded, f)
		}
	}
	return errors.Join(p.head.Prefetch(ctx, p.Base), p.repo.Load(ctx, p.loaded))
}

func (p *Plan) excluded(file string) bool {
	return p.Settings.Exclude.Match(file) || len(p.Settings.Paths) > 0 && !p.Settings.Paths.Match(file)
}

func (p *Plan) isGenerated(file string) bool {
	return p.generated[file] || slices.Contains(lockFiles, path.Base(file)) ||
		slices.ContainsFunc(minifiedEndings, func(ending string) bool { return strings.HasSuffix(file, ending) })
}

// everyPath holds a rule against both names of a moved file, so that a move cannot get it skipped.
func everyPath(f *change.File, rule func(file string) bool) bool {
	return rule(f.Path) && (!f.Moved() || rule(f.Old.Path))
}

// comesIntoView reports whether a move brings a file before a persona that never saw its content.
func (p *Plan) comesIntoView(f *change.File) bool {
	sees := func(persona *policy.Persona, file string) bool {
		return !p.Settings.Exclude.Match(file) && !p.isGenerated(file) && p.policy.Takes(persona, file, nil)
	}
	return slices.ContainsFunc(p.personas, func(persona *policy.Persona) bool { return sees(persona, f.Path) && !sees(persona, f.Old.Path) })
}

func (p *Plan) skipRule(f *change.File) string {
	switch {
	case everyPath(f, p.excluded):
		return skipExcluded
	case f.Submodule:
		return skipSubmodule
	case f.SameContent():
		return skipNoChange
	case everyPath(f, p.isGenerated):
		return skipGenerated
	case f.Binary:
		return skipBinary
	case len(f.Hunks) == 0 && f.Unreadable == "":
		return skipNoChange
	default:
		return ""
	}
}

// assign adds a file's parts to the share of each persona that takes it.
func (p *Plan) assign(f *change.File, shares map[*policy.Persona][]*part) scorecard.File {
	if rule := p.skipRule(f); rule != "" {
		return scorecard.File{Path: f.Path, Status: scorecard.FileSkipped, Reason: rule}
	}
	takers := slices.DeleteFunc(slices.Clone(p.personas), func(persona *policy.Persona) bool {
		return !p.policy.Takes(persona, f.Path, f.New.Lines) && (!f.Old.Exists() || !p.policy.Takes(persona, f.Old.Path, f.Old.Lines))
	})
	if len(takers) == 0 {
		return scorecard.File{Path: f.Path, Status: scorecard.FileSkipped, Reason: skipNoPersona}
	}
	parts, unsent := split(f)
	p.parts[f.Path] = parts
	for _, persona := range takers {
		shares[persona] = append(shares[persona], parts...)
		if unsent != "" {
			p.gaps = append(p.gaps, scorecard.Gap{
				Class: scorecard.TooLarge, Persona: persona.Name, Files: []string{f.Path},
				Message: scorecard.TooLarge.Message("A file could not be sent whole: " + unsent + "."),
			})
		}
	}
	if unsent != "" {
		return scorecard.File{Path: f.Path, Status: scorecard.FileGap, Reason: string(scorecard.TooLarge)}
	}
	return scorecard.File{Path: f.Path, Status: scorecard.FileReviewed}
}

func (p *Plan) gate() scorecard.Gate {
	return scorecard.Gate{FailOn: p.Settings.FailOn, FailOnGap: p.Settings.FailOnGap}
}

// Notices returns what a reader of the plan should know of the policy.
func (p *Plan) Notices() []string {
	if p.invalid == nil {
		return p.notices
	}
	return append(slices.Clone(p.notices), fmt.Sprintf("The change makes the policy invalid, which is a blocker: %v.", p.invalid))
}
