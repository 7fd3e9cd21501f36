package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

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

// Fate is what will become of one changed file.
type Fate struct {
	File   *change.File
	Listed scorecard.File
	// Personas each review all of Parts.
	Personas []*policy.Persona
	Parts    []*Part
	// Gaps say why some or all of the file cannot be sent.
	Gaps []scorecard.Gap
}

// rules decide fates.
type rules struct {
	policy.InForce
	personas []*policy.Persona
	// generated holds the paths that the base marks linguist-generated.
	generated map[string]bool
}

func newRules(ctx context.Context, c *change.Change, files []*change.File, in policy.InForce) (r rules, err error) {
	r.InForce = in
	for _, name := range in.Settings.Personas {
		persona, _ := in.Policy.Persona(name) // the settings hold only known names
		r.personas = append(r.personas, persona)
	}
	r.generated, err = c.Repo.Generated(ctx, cmp.Or(c.Commits.Base, c.Commits.Tree), change.Paths(files))
	return r, err
}

func (r rules) isGenerated(file string) bool {
	return r.generated[file] || slices.Contains(lockFiles, path.Base(file)) ||
		slices.ContainsFunc(minifiedEndings, func(ending string) bool { return strings.HasSuffix(file, ending) })
}

// everyPath holds a rule against both names of a moved file, so that a move cannot get it skipped.
func everyPath(f *change.File, rule func(file string) bool) bool {
	return rule(f.Path) && (!f.Moved() || rule(f.Old.Path))
}

// comesIntoView reports whether a move brings a file before a persona that never saw its content.
func (r rules) comesIntoView(f *change.File) bool {
	sees := func(persona *policy.Persona, file string) bool {
		return !r.Settings.Exclude.Match(file) && !r.isGenerated(file) && r.Policy.Takes(persona, file, nil)
	}
	return slices.ContainsFunc(r.personas, func(persona *policy.Persona) bool { return sees(persona, f.Path) && !sees(persona, f.Old.Path) })
}

func (r rules) skipRule(f *change.File) string {
	switch {
	case everyPath(f, r.Settings.Excludes):
		return skipExcluded
	case f.Submodule:
		return skipSubmodule
	case f.SameContent():
		return skipNoChange
	case everyPath(f, r.isGenerated):
		return skipGenerated
	case f.Binary:
		return skipBinary
	case len(f.Hunks) == 0 && f.Unreadable == "":
		return skipNoChange
	default:
		return ""
	}
}

func skipped(f *change.File, rule string) Fate {
	return Fate{File: f, Listed: scorecard.File{Path: f.Path, Status: scorecard.FileSkipped, Reason: rule}}
}

func (r rules) fate(f *change.File) Fate {
	if rule := r.skipRule(f); rule != "" {
		return skipped(f, rule)
	}
	takers := slices.DeleteFunc(slices.Clone(r.personas), func(persona *policy.Persona) bool {
		return !r.Policy.Takes(persona, f.Path, f.New.Lines) && (!f.Old.Exists() || !r.Policy.Takes(persona, f.Old.Path, f.Old.Lines))
	})
	if len(takers) == 0 {
		return skipped(f, skipNoPersona)
	}
	parts, unsent := Split(f, BatchBytes)
	fate := Fate{File: f, Listed: scorecard.File{Path: f.Path, Status: scorecard.FileReviewed}, Personas: takers, Parts: parts}
	if unsent != "" {
		fate.Listed.Status, fate.Listed.Reason = scorecard.FileGap, string(scorecard.TooLarge)
		for _, persona := range takers {
			fate.Gaps = append(fate.Gaps, scorecard.Gap{
				Class: scorecard.TooLarge, Persona: persona.Name, Files: []string{f.Path},
				Message: scorecard.TooLarge.Message("A file could not be sent whole: " + unsent + "."),
			})
		}
	}
	return fate
}
