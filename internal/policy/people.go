package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	waiveRoles = []string{"write", "maintain", "admin"}
	loginForm  = regexp.MustCompile(`^\w[\w-]*(\[bot\])?$`)
	teamForm   = regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`)
)

func setWaiveBy(s *Settings, v string) error {
	s.WaiveBy = nil
	for _, item := range splitList(v) {
		name, named := strings.CutPrefix(item, "@")
		switch {
		case slices.Contains(waiveRoles, strings.ToLower(item)):
			item = strings.ToLower(item)
		case !named || !loginForm.MatchString(name) && !teamForm.MatchString(name):
			return fmt.Errorf("%q is not one of %s, '@login' or '@org/team'", item, strings.Join(waiveRoles, ", "))
		}
		s.WaiveBy = append(s.WaiveBy, item)
	}
	return nil
}

func setSkipAuthors(s *Settings, v string) error {
	s.SkipAuthors = nil
	for _, item := range splitList(v) {
		login := strings.TrimPrefix(item, "@")
		if !loginForm.MatchString(login) {
			return fmt.Errorf("%q is not a login, such as 'dependabot[bot]'", item)
		}
		s.SkipAuthors = append(s.SkipAuthors, login)
	}
	return nil
}
