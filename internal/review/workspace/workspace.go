// Package workspace owns the reviewed files as a model may see them: masked, copied, and searched for its quotes.
package workspace

import (
	"context"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/secrets"
)

// Workspace is what the delegations about one change may read.
type Workspace struct {
	*evidence.Checker
	change *change.Change
	rules  *secrets.Rules
	leaks  leaks
	// known hides our own credentials, and each one in a changed file.
	known secrets.Masker
	// unsearched are files that were not loaded, but may hold a credential that the model must not see.
	unsearched map[string]bool
	named      []string
}

// Contents says what a Workspace is made from.
type Contents struct {
	Change *change.Change
	// Loaded are the changed files that were read.
	Loaded []*change.File
	Rules  *secrets.Rules
	// Secrets are our own credentials.
	Secrets []string
	// Named are other files that the model is sent to, which are searched as they are copied.
	Named []string
	// Paths narrows the review. A scan takes the files outside it for unchanged ones, and does not search them.
	Paths policy.Globs
}

// New fails if ctx ends first: after half a search, finding no credential would mean nothing.
func New(ctx context.Context, c Contents) (*Workspace, error) {
	found, err := search(ctx, c)
	if err != nil {
		return nil, err
	}
	w := &Workspace{
		change: c.Change, rules: c.Rules, leaks: found, unsearched: map[string]bool{}, named: c.Named,
		known: secrets.NewMasker(append(secrets.Real(c.Secrets...), found.values()...)...),
	}
	for _, f := range c.Change.Files {
		outside := c.Change.Commits.Scan() && len(c.Paths) > 0 && !c.Paths.Match(f.Path)
		w.unsearched[f.Path] = len(f.Hunks) == 0 && !f.SameContent() && !outside
	}
	for _, path := range c.Named {
		w.unsearched[path] = true
	}
	w.Checker = evidence.NewChecker(c.Loaded, c.Change.Head.Read, w.MaskFile)
	return w, nil
}

// Mask hides the credentials in any text.
func (w *Workspace) Mask(text string) string { return w.rules.Mask(w.known.Mask(text)) }

// MaskDiff is a quick Mask for text that comes from the loaded files alone.
func (w *Workspace) MaskDiff(text string) string { return w.known.Mask(text) }

// MaskFile is Mask for the content of a file, with the rules that apply only to some paths.
func (w *Workspace) MaskFile(path, content string) string {
	return w.rules.MaskFile(path, w.known.Mask(content))
}

// Rules are what Mask searches by.
func (w *Workspace) Rules() *secrets.Rules { return w.rules }

// Holds reports whether quote is in the file that target names.
func (w *Workspace) Holds(target, quote string) bool {
	_, ok := w.Find(target, quote)
	return ok
}
