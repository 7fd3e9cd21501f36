package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// loader decides which policy applies to a request.
type loader struct {
	Request
	parents
	// config is the policy's path in the repository, and extends the parent that an input names.
	config  string
	extends Parent
}

// effective is a policy with the inputs that apply under it.
type effective struct {
	*Policy
	given Values
	// named is the parent that applies when no input names one.
	named Parent
}

func (r Request) policy(inputs Settings) (l loaded[effective], err error) {
	s := loader{r, parents{r.Fetch, map[Parent]fetched{}}, path.Clean(inputs.Config), inputs.Extends}
	if _, err := s.get(s.extends); err != nil {
		return l, Usage(fmt.Errorf("extends: %w", err)) // no change to the repository could mend it
	}
	var own attempt
	if r.OnDisk != "" {
		if _, err := os.Stat(r.OnDisk); err != nil {
			return l, Usage(fmt.Errorf("config: %w", err))
		}
		s.config = DefaultPath
		own = s.load(disk(folderBeside(r.OnDisk)), r.OnDisk)
		if own.err != nil {
			return l, Usage(fmt.Errorf("config: %w", own.err))
		}
	} else {
		own = s.load(r.Trusted, s.config)
	}

	edited := slices.ContainsFunc(r.Touched, defaultPolicy(s.config).Owns) || slices.ContainsFunc(r.Touched, own.dependsOn)
	var proposed attempt
	if edited {
		proposed = s.load(r.Head, s.config)
		l.invalid, err = proposed.fault(own)
		if err != nil {
			return l, err
		}
		if l.invalid == nil {
			l.invalid = proposed.policy.priced(r.Given)
		}
	}
	if own.err != nil {
		l.value, l.notices, err = s.fallbackForBrokenPolicy(own, proposed, edited)
		return l, err
	}
	l.value, l.notices = effective{own.policy, r.Given, own.extendsSource.parent()}, slices.Concat(own.notices, own.policy.attempts(r.Given))
	if r.OnDisk == "" {
		if l.invalid != nil {
			proposed.policy = nil
		}
		l.notices = append(l.notices, s.explain(own.policy, proposed.policy)...)
	}
	return l, nil
}

// attempt is how far the loading of a policy came.
type attempt struct {
	// extendsSource is the file whose `extends` counts, unless an input beats it.
	extendsSource *layer
	// linked holds the files that its rule files are symbolic links to.
	linked []string
	// base is the policy that it extends. It is nil if the parent is at fault, and parentErr then says why.
	base      *Policy
	parentErr error
	// policy is nil if there is an err.
	policy  *Policy
	notices []string
	err     error
}

// dependsOn reports whether a file that is not the policy's own can make it invalid.
func (a attempt) dependsOn(file string) bool {
	return file == a.extendsSource.path || slices.Contains(a.linked, file)
}

func (s loader) load(src Source, file string) (a attempt) {
	own, err := readLayer(src, file)
	a.extendsSource, a.linked = s.extendsSource(src, own), own.linked
	parent := a.extendsSource.parent()
	if s.extends != (Parent{}) {
		parent = s.extends
	}
	if named := own.parent(); a.extendsSource != own {
		a.notices = append(a.notices, fmt.Sprintf("`%s` extends `%s`, which has locked keys, so `%s` extends it too.", DefaultPath, parent, own.path))
	} else if named != parent && named != (Parent{}) {
		a.notices = append(a.notices, fmt.Sprintf("The input or flag `extends` names `%s`, so `extends` in `%s` is ignored.", parent, own.path))
	}
	if len(own.locked) > 0 && s.OnDisk == "" {
		a.notices = append(a.notices, fmt.Sprintf("`locked` in `%s` binds only the policies that extend it.", own.path))
	}
	a.base, a.parentErr = s.get(parent)
	switch {
	case errors.Is(a.parentErr, context.Canceled):
		a.err = a.parentErr
	case a.parentErr != nil:
		a.err = a.extendsSource.places["extends"].fault(fmt.Errorf("extends: %w", a.parentErr))
	case err != nil:
		a.err = err
	default:
		if a.extendsSource != own {
			own.values["extends"], own.places["extends"] = parent.String(), a.extendsSource.places["extends"]
		}
		a.policy, a.err = a.base.extend(own)
	}
	// An input can cure the fault. One that causes it must not make the policy count as broken, which would let a change be reviewed without it.
	if a.err == nil && a.policy.priced(nil) != nil {
		if fault := a.policy.priced(s.Given); fault != nil {
			a.policy, a.err = nil, fault
		}
	}
	return a
}

// extendsSource returns the file whose `extends` counts. That is own, unless `config` would lead around the locks of the usual policy's parent.
func (s loader) extendsSource(src Source, own *layer) *layer {
	if s.config == DefaultPath || s.extends != (Parent{}) {
		return own
	}
	usual, _ := readLayer(src, DefaultPath) // only its `extends` matters here
	if usual.parent() == own.parent() {
		return own
	}
	if base, err := s.get(usual.parent()); err != nil || len(base.locked) > 0 {
		return usual
	}
	return own
}

// priced finds a max-cost that the policy sets and has no price for, under given. The fault is put in the repository's file, which a change can mend.
func (p *Policy) priced(given Values) *Error {
	_, err := p.Settings(given)
	fault, _ := errors.AsType[*Error](err)
	if fault != nil && fault.File != p.path {
		return place{p.path, 1}.fault(fault)
	}
	return fault
}

// fault returns what is wrong with the policy that a change proposes.
func (a attempt) fault(inForce attempt) (*Error, error) {
	fault, invalid := errors.AsType[*Error](a.err)
	if !invalid {
		return nil, a.err
	}
	// The change chose this file, which the token may read and its author may not. So nothing of it is quoted.
	if inParent, ok := errors.AsType[*Error](a.parentErr); ok && a.extendsSource.parent() != inForce.extendsSource.parent() {
		fault.Message = fmt.Sprintf("extends: %s is not a valid policy: see %s", a.extendsSource.parent(), place{inParent.File, inParent.Line})
	}
	return fault, nil
}

// fallbackForBrokenPolicy lets the change that mends a broken policy be reviewed without it. A parent that can be read still applies.
func (s loader) fallbackForBrokenPolicy(own, proposed attempt, edited bool) (_ effective, notices []string, err error) {
	base := own.base
	if base == nil {
		// An outage must not put every edit of the policy on the defaults: only another `extends` mends this.
		base, edited = defaultPolicy(DefaultPath), edited && proposed.extendsSource.parent() != own.extendsSource.parent()
	}
	notices, err = s.fallBack(own.err, edited)
	if err != nil {
		return effective{}, nil, err
	}
	p, err := base.extend(&layer{path: s.config})
	if err != nil {
		return effective{}, nil, err
	}
	if p.parent != (Parent{}) {
		notices = append(notices, fmt.Sprintf("`%s` still applies.", p.parent))
	}
	// An input that needs the broken policy's personas or prices must not stop the review either.
	given := maps.Clone(s.Given)
	for _, name := range []string{"personas", "max-cost"} {
		_, with := p.Settings(Values{name: given[name], "model": given["model"]})
		if with != nil && given[name] != "" {
			delete(given, name)
			notices = append(notices, fmt.Sprintf("The input or flag `%s` needs that policy, so it is ignored.", name))
		}
	}
	return effective{p, given, own.extendsSource.parent()}, append(notices, p.attempts(given)...), nil
}

// explain says what a user may not expect of the policy in force. proposed is the change's, if it has a valid one.
func (s loader) explain(p, proposed *Policy) []string {
	misnamed := strings.TrimSuffix(s.config, ".yml") + ".yaml"
	switch {
	case proposed != nil:
		notices := []string{"This change edits the policy. The edit is valid, and applies once it is on the default branch."}
		for _, notice := range proposed.ignored {
			if !slices.Contains(p.ignored, notice) {
				notices = append(notices, notice)
			}
		}
		return notices
	case p.Found:
	case s.Trusted.Blob(misnamed) != "":
		return []string{fmt.Sprintf("`%s` is not read. Rename it to `%s`.", misnamed, s.config)}
	case s.config != DefaultPath:
		return []string{fmt.Sprintf("`%s` is not on the default branch, so the defaults apply.", s.config)}
	}
	return nil
}
