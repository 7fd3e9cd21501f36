package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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

// Tree is the files of one commit.
type Tree interface {
	Source
	// Blob identifies a file's content, and is "" if there is no such file.
	Blob(path string) string
}

// Request says where a run's policy comes from.
type Request struct {
	// Trusted is the default branch, whose policy applies. Head's is only validated.
	Trusted, Head Tree
	// Touched lists the paths that the change edits.
	Touched []string
	Given   Values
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
}

// loaded is what became of one kind of file: the value that applies, and what to say of it.
type loaded[T any] struct {
	value   T
	invalid *Error
	notices []string
}

// Settle applies the default branch's policy, and only validates the change's.
func Settle(r Request) (InForce, error) {
	inputs, err := Resolve(r.Given)
	if err != nil {
		return InForce{}, Usage(err)
	}
	policy, err := r.policy(inputs.Config)
	if err != nil {
		return InForce{}, err
	}
	rules, err := r.rules()
	if err != nil {
		return InForce{}, err
	}
	settings, err := policy.value.Settings(r.Given)
	if err != nil {
		return InForce{}, Usage(err)
	}
	if policy.invalid == nil {
		policy.invalid = rules.invalid
	}
	return InForce{
		Policy: policy.value, Settings: settings, Rules: rules.value, Invalid: policy.invalid,
		Notices: append(policy.notices, rules.notices...), Loosened: r.loosens(policy.value, settings),
	}, nil
}

func (r Request) policy(config string) (l loaded[*Policy], err error) {
	if r.OnDisk != "" {
		config = DefaultPath
	}
	defaults := Default(config)
	edited := slices.ContainsFunc(r.Touched, defaults.Owns)
	if edited {
		if _, err := Load(r.Head, config); err != nil && !errors.As(err, &l.invalid) {
			return l, err
		}
	}
	if r.OnDisk != "" {
		if l.value, err = LoadFile(r.OnDisk); err != nil {
			return l, Usage(fmt.Errorf("config: %w", err))
		}
		return l, nil
	}
	if l.value, err = Load(r.Trusted, config); err != nil {
		l.value = defaults
		l.notices, err = r.fallBack(err, edited)
		return l, err
	}
	l.notices = r.explain(l.value, config, edited && l.invalid == nil)
	return l, nil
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

func (r Request) explain(p *Policy, config string, validEdit bool) []string {
	misnamed := strings.TrimSuffix(config, ".yml") + ".yaml"
	switch {
	case validEdit:
		return []string{"This change edits the policy. The edit is valid, and applies once it is on the default branch."}
	case p.Found:
	case r.Trusted.Blob(misnamed) != "":
		return []string{fmt.Sprintf("`%s` is not read. Rename it to `%s`.", misnamed, config)}
	case config != DefaultPath:
		return []string{fmt.Sprintf("`%s` is not on the default branch, so the defaults apply.", config)}
	}
	return nil
}

func (r Request) loosens(p *Policy, s Settings) bool {
	otherPolicy := path.Clean(s.Config) != DefaultPath && r.Trusted.Blob(DefaultPath) != ""
	own, err := p.Settings(nil)
	return err != nil || otherPolicy || s.Loosens(own)
}
