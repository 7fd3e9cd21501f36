package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// The rules by which a file is skipped.
const (
	skipExcluded  = "excluded"
	skipGenerated = "generated"
	skipBinary    = "binary"
	skipLFS       = "lfs"
	skipEncrypted = "encrypted"
	skipSubmodule = "submodule"
	skipNoChange  = "no_content_change"
	skipNoPersona = "no_persona"
)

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
	// attributes are the base's. A scan has none, and takes each file for its own base.
	attributes map[string]change.Attributes
	scan       bool
}

func newRules(ctx context.Context, c *change.Change, files []*change.File, in policy.InForce) (r rules, err error) {
	r.InForce, r.scan = in, c.Commits.Scan()
	for _, name := range in.Settings.Personas {
		persona, _ := in.Policy.Persona(name) // the settings hold only known names
		r.personas = append(r.personas, persona)
	}
	r.attributes, err = c.Repo.Attributes(ctx, cmp.Or(c.Commits.Base, c.Commits.Tree), change.Paths(files))
	return r, err
}

// isGenerated goes by a file's path alone.
func (r rules) isGenerated(file string) bool {
	return r.attributes[file].Generated || filetype.GeneratedName(file)
}

// generatedByPath takes the base's attributes at their word, and a name only if the content could be what that promises.
func (r rules) generatedByPath(f *change.File) bool {
	return everyPath(f, r.isGenerated) && (!f.Misnamed || r.attributes[f.Path].Generated)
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

// generatedByHeader goes by the base, so that a change cannot add the header, or bring it along to where no persona has seen the file.
func (r rules) generatedByHeader(f *change.File) bool {
	if r.scan {
		return f.NewGenerated
	}
	return f.OldGenerated && (f.NewGenerated || !f.New.Exists()) && !f.Whole() && !r.Policy.Owns(f.Path)
}

// filtered reports whether the base's attributes explain what stands in a file's place.
func (r rules) filtered(f *change.File) bool {
	return everyPath(f, func(file string) bool { return r.attributes[file].Filter == f.Opaque })
}

func (r rules) skipRule(f *change.File) string {
	switch {
	case everyPath(f, r.Settings.Excludes):
		return skipExcluded
	case f.Submodule:
		return skipSubmodule
	case f.SameContent():
		return skipNoChange
	case r.generatedByPath(f), r.generatedByHeader(f):
		return skipGenerated
	case f.Opaque == filetype.LFSPointer && r.filtered(f):
		return skipLFS
	case f.Opaque == filetype.Ciphertext && r.filtered(f):
		return skipEncrypted
	case f.Binary:
		return skipBinary
	case len(f.Hunks) == 0 && f.Unreadable == "" && f.Opaque == 0:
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
	if len(takers) == 0 && f.Unreadable != "" && f.New.Exists() {
		takers = r.credentialSearchers() // prose needs no review, but a credential in it must not pass unseen
	}
	if len(takers) == 0 {
		return skipped(f, skipNoPersona)
	}
	parts, unsent := split(f, room(r.Settings))
	fate := Fate{File: f, Listed: scorecard.File{Path: f.Path, Status: scorecard.FileReviewed}, Personas: takers, Parts: parts}
	if class, cause := gapOf(f, unsent); class != "" {
		fate.Listed.Status, fate.Listed.Reason = scorecard.FileGap, string(class)
		for _, persona := range takers {
			fate.Gaps = append(fate.Gaps, scorecard.Gap{Class: class, Persona: persona.Name, Files: []string{f.Path}, Message: class.Message(cause)})
		}
	}
	return fate
}

func (r rules) credentialSearchers() []*policy.Persona {
	return slices.DeleteFunc(slices.Clone(r.personas), func(persona *policy.Persona) bool { return persona.Name != policy.SecurityReviewer })
}

var opaqueCauses = map[filetype.Opaque]string{
	filetype.LFSPointer: "A file is a Git LFS pointer, and the base's `.gitattributes` does not give it `filter=lfs`. " +
		"Commit its content, or merge that attribute first.",
	filetype.Ciphertext: "A file is git-crypt's ciphertext, and the base's `.gitattributes` does not give it `filter=git-crypt`. " +
		"Merge that attribute first.",
	filetype.MostlyNUL: "A file is mostly NUL bytes, as UTF-16 with no byte order mark is. Save it as UTF-8.",
}

// gapOf says why some or all of a file is not reviewed. The class is empty if all of it is.
func gapOf(f *change.File, unsent string) (class scorecard.Class, cause string) {
	switch {
	case unsent != "":
		return scorecard.TooLarge, cmp.Or(opaqueCauses[f.Opaque], "A file could not be sent whole: "+unsent+".")
	case f.Opaque != 0:
		return scorecard.NotReviewed, opaqueCauses[f.Opaque]
	default:
		return "", ""
	}
}
