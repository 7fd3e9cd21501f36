package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/council-action/council-action/internal/secrets"
)

// UsageError is a fault in the settings or the policy, which the user must mend.
type UsageError struct{ error }

// Usage marks err, if there is one, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// Tree is the files of one commit. Its Paths are sorted, and a symbolic link reads as its target.
type Tree interface {
	Source
	// Blob identifies a file's content, and is "" if there is no such file.
	Blob(path string) string
	// Link reports whether a file is a symbolic link.
	Link(path string) bool
	// Start returns about limit bytes of a text file, and whether that is all of it.
	Start(path string, limit int) (content string, whole bool, err error)
}

// Request says where a run's policy comes from.
type Request struct {
	// Trusted is the default branch, whose policy applies. Head's is only validated.
	Trusted, Head Tree
	// Touched lists the paths that the change edits.
	Touched []string
	// Files lists the paths under review, which in a scan are all, though it touches none.
	Files []string
	Given Values
	Fetch Fetch
	// Token is for Fetch, if the checkout's own credentials will not do.
	Token string
	// OnDisk, if not empty, is a policy file to use in place of the default branch's.
	OnDisk string
}

// InForce is the policy and the settings that a change is reviewed under.
type InForce struct {
	Policy   *Policy
	Settings Settings
	Rules    *secrets.Rules
	// Invalid is the fault in the policy that the change proposes, if it has one.
	Invalid *Error
	Notices []string
	// Loosened says that the inputs could let through what the repository's policy would stop.
	Loosened bool

	given      Values
	ownRules   []*Rule
	guidelines guidelines
	// reviewed lists the files under review that are not excluded.
	reviewed []string
}

// loaded is what became of one kind of file: the value that applies, and what to say of it.
type loaded[T any] struct {
	value   T
	invalid *Error
	notices []string
}

// Load applies the default branch's policy, and only validates the change's.
func Load(r Request) (InForce, error) {
	inputs, err := Resolve(r.Given)
	if err != nil {
		return InForce{}, Usage(err)
	}
	policy, err := r.policy(inputs)
	if err != nil {
		return InForce{}, err
	}
	rules, err := r.rules()
	if err != nil {
		return InForce{}, err
	}
	settings, err := policy.value.Settings(policy.value.given)
	if err != nil {
		return InForce{}, Usage(err)
	}
	if policy.invalid == nil {
		policy.invalid = rules.invalid
	}
	f := InForce{
		Policy: policy.value.Policy, Settings: settings, Rules: rules.value, Invalid: policy.invalid,
		Loosened: r.loosens(policy.value, settings),
		given:    policy.value.given, ownRules: policy.value.ownRules(rules.value), guidelines: findGuidelines(r.Trusted, settings, rules.value),
		reviewed: slices.DeleteFunc(slices.Clone(r.Files), settings.Excludes),
	}
	f.Notices = slices.Concat(policy.notices, rules.notices, f.guidelineNotices())
	return f, nil
}

// fallBack lets the change that mends a broken policy be reviewed on the defaults, so that a typo cannot lock a repository.
func (r Request) fallBack(err error, edited bool) (notices []string, _ error) {
	fault, broken := errors.AsType[*Error](err)
	if !broken {
		return nil, err
	}
	// A branch from before the typo has a valid policy, and mends nothing.
	faces := r.Head.Blob(fault.File) == r.Trusted.Blob(fault.File) || slices.Contains(r.Touched, fault.File)
	if !edited || !faces {
		return nil, Usage(fmt.Errorf("%w. This is the default branch's file; a change that mends it is reviewed on the defaults", err))
	}
	return []string{fmt.Sprintf("The policy in force is broken, so this change to it is reviewed on the defaults: %v.", err)}, nil
}

func (r Request) loosens(p effective, s Settings) bool {
	otherPolicy := path.Clean(s.Config) != DefaultPath && r.Trusted.Blob(DefaultPath) != ""
	otherParent := p.parent != p.named && s.Extends != Parent{}
	own, err := p.resolve(nil)
	return err != nil || otherPolicy || otherParent || s.loosens(own)
}
