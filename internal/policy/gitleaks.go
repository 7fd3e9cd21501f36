package policy

import (
	"slices"

	"github.com/council-action/council-action/internal/secrets"
)

// rules applies the default branch's gitleaks configuration and the files that it extends, and only validates the change's.
func (r Request) rules() (l loaded[*secrets.Rules], err error) {
	rules, files, fault := loadRules(r.Trusted)
	edited := slices.ContainsFunc(r.Touched, func(file string) bool { return slices.Contains(files, file) })
	if edited {
		_, _, l.invalid = loadRules(r.Head)
	}
	if l.value = rules; fault != nil {
		l.value = secrets.Default()
		l.notices, err = r.fallBack(fault, edited)
	}
	return l, err
}

// loadRules also returns the files that it looked for. A fault is put down to the last of them.
func loadRules(src Source) (rules *secrets.Rules, files []string, fault *Error) {
	rules, err := secrets.Load(func(file string) (string, error) {
		files = append(files, file)
		return src.Read(file)
	})
	if err != nil {
		fault = &Error{File: files[len(files)-1], Line: 1, Message: err.Error()}
	}
	return rules, files, fault
}
