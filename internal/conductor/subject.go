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
	"github.com/council-action/council-action/internal/secrets"
)

// Commits says what to review, and whose policy is in force.
type Commits struct {
	// Base is empty for a scan.
	Base, Head string
	// Files is the tree that is reviewed: Head, or the working tree on top of it.
	Files string
	// Policy is the default branch's tip.
	Policy string
}

// Subject is a change with the policy and the settings that it is reviewed under.
type Subject struct {
	Commits
	Settings policy.Settings

	repo          *change.Repo
	files         []*change.File
	head, trusted *change.Tree
	policy        *policy.Policy
	rules         *secrets.Rules
	// invalid is the fault in the policy that the change proposes, if it has one.
	invalid *policy.Error
	notices []string
}

// UsageError is a fault in the settings or the policy, which the user must mend.
type UsageError struct{ error }

// Usage marks err, if there is one, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// Read lists the change and settles its policy. onDisk, if not empty, is a
// policy file to use in place of the default branch's.
func Read(ctx context.Context, repo *change.Repo, commits Commits, given policy.Values, onDisk string) (*Subject, error) {
	s := &Subject{Commits: commits, repo: repo}
	var err error
	if s.Settings, err = policy.Resolve(given); err != nil {
		return nil, Usage(err)
	}
	if s.files, err = repo.Diff(ctx, commits.Base, commits.Files); err != nil {
		return nil, err
	}
	if s.head, err = repo.Tree(ctx, commits.Files); err != nil {
		return nil, err
	}
	if s.trusted, err = repo.Tree(ctx, commits.Policy); err != nil {
		return nil, err
	}
	if err := s.settlePolicy(onDisk); err != nil {
		return nil, err
	}
	if err := s.settleRules(); err != nil {
		return nil, err
	}
	s.Settings, err = s.policy.Settings(given)
	return s, Usage(err)
}

// settlePolicy applies the default branch's policy, and only validates the change's.
func (s *Subject) settlePolicy(onDisk string) (err error) {
	config := s.Settings.Config
	if onDisk != "" {
		config = policy.DefaultPath
	}
	defaults := policy.Default(config)
	edited := s.touches(defaults.Owns)
	if edited {
		if _, err := policy.Load(s.head, config); err != nil && !errors.As(err, &s.invalid) {
			return err
		}
	}
	if onDisk != "" {
		if s.policy, err = policy.LoadFile(onDisk); err != nil {
			return Usage(fmt.Errorf("config: %w", err))
		}
		return nil
	}
	if s.policy, err = policy.Load(s.trusted, config); err != nil {
		s.policy = defaults
		return s.fallBack(err, edited)
	}
	s.explainPolicy(config, edited)
	return nil
}

// settleRules does the same for the gitleaks configuration, and the files that it extends.
func (s *Subject) settleRules() error {
	rules, files, fault := loadRules(s.trusted)
	edited := s.touches(func(file string) bool { return slices.Contains(files, file) })
	if edited && s.invalid == nil {
		_, _, s.invalid = loadRules(s.head)
	}
	if s.rules = rules; fault != nil {
		s.rules = secrets.Default()
		return s.fallBack(fault, edited)
	}
	return nil
}

// fallBack lets the change that mends a broken policy be reviewed on the defaults, so that a typo cannot lock a repository.
func (s *Subject) fallBack(err error, edited bool) error {
	fault, broken := errors.AsType[*policy.Error](err)
	if !broken {
		return err
	}
	// A branch from before the typo has a valid policy, and mends nothing.
	faces := s.head.Blob(fault.File) == s.trusted.Blob(fault.File) || s.touches(func(file string) bool { return file == fault.File })
	if !edited || !faces {
		return Usage(fmt.Errorf("%w. This is the default branch's file; a change that mends it is reviewed on the defaults", err))
	}
	s.notices = append(s.notices, fmt.Sprintf("The policy in force is broken, so this change to it is reviewed on the defaults: %v.", err))
	return nil
}

func (s *Subject) explainPolicy(config string, touched bool) {
	misnamed := strings.TrimSuffix(config, ".yml") + ".yaml"
	switch {
	case touched && s.invalid == nil:
		s.notices = append(s.notices, "This change edits the policy. The edit is valid, and applies once it is on the default branch.")
	case s.policy.Found:
	case s.trusted.Blob(misnamed) != "":
		s.notices = append(s.notices, fmt.Sprintf("`%s` is not read. Rename it to `%s`.", misnamed, config))
	case config != policy.DefaultPath:
		s.notices = append(s.notices, fmt.Sprintf("`%s` is not on the default branch, so the defaults apply.", config))
	}
}

func (s *Subject) touches(owned func(file string) bool) bool {
	return s.Base != "" && slices.ContainsFunc(s.files, func(f *change.File) bool { return owned(f.Path) || f.Moved() && owned(f.Old.Path) })
}

// loadRules also returns the files that it looked for. A fault is put down to the last of them.
func loadRules(tree *change.Tree) (rules *secrets.Rules, files []string, fault *policy.Error) {
	rules, err := secrets.Load(func(file string) (string, error) {
		files = append(files, file)
		return tree.Read(file)
	})
	if err != nil {
		fault = &policy.Error{File: files[len(files)-1], Line: 1, Message: err.Error()}
	}
	return rules, files, fault
}

// Loosened reports whether the inputs could let through what the repository's policy would stop.
func (s *Subject) Loosened() bool {
	otherPolicy := path.Clean(s.Settings.Config) != policy.DefaultPath && s.trusted.Blob(policy.DefaultPath) != ""
	own, err := s.policy.Settings(nil)
	return err != nil || otherPolicy || s.Settings.Loosens(own)
}
