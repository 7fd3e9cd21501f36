package policy

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// rules applies the default branch's gitleaks configuration, the files that it extends and its ignore file, and only validates the change's.
func (r Request) rules() (l loaded[*secrets.Rules], err error) {
	rules, files, fault := loadRules(r.Trusted)
	edited := slices.ContainsFunc(r.Touched, func(file string) bool { return file != secrets.IgnoreFile && slices.Contains(files, file) })
	if edited {
		_, _, l.invalid = loadRules(r.Head)
	}
	l.value = rules
	if fault != nil {
		l.value = secrets.Default()
		l.notices, err = r.fallBack(fault, edited)
	} else if rules.Missing != "" {
		l.notices = append(l.notices, fmt.Sprintf("The gitleaks configuration extends `%s`, which is not on the default branch, "+
			"so the default rules apply in its place.", rules.Missing))
	}
	if slices.Contains(r.Touched, secrets.IgnoreFile) {
		l.notices = append(l.notices, fmt.Sprintf("This change edits `%s`. The edit applies once it is on the default branch.", secrets.IgnoreFile))
	}
	return l, err
}

// loadRules also returns the files that it looked for. A fault is put down to the last that is there.
func loadRules(tree Tree) (rules *secrets.Rules, files []string, fault *Error) {
	var last string
	rules, err := secrets.Load(func(file string) (string, error) {
		files = append(files, file)
		if tree.Blob(file) != "" {
			last = file
		}
		content, err := tree.Read(file)
		return text.Replace(content), err
	})
	if err != nil {
		fault = &Error{File: last, Line: 1, Message: err.Error()}
	}
	return rules, files, fault
}
