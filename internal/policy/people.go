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

func setSelfWaive(s *Settings, v string) error {
	s.SelfWaive = new(v == "true")
	return nil
}

// maxNamed is how many people and teams WhoMayWaive lists, since it is repeated at every finding.
const maxNamed = 3

// WhoMayWaive is a short noun phrase for those who may waive or accept gaps. Names are in backquotes, where they notify nobody.
func (s Settings) WhoMayWaive() string {
	by := s.WaiveBy
	if len(by) == 0 {
		by = []string{"write"}
	}
	var named []string
	hasTeam, hasLogin := false, false
	for _, entry := range by {
		switch {
		case strings.Contains(entry, "/"):
			hasTeam = true
			named = append(named, "a member of `"+entry+"`")
		case strings.HasPrefix(entry, "@"):
			hasLogin = true
			named = append(named, "`"+entry+"`")
		}
	}
	if len(named) > maxNamed {
		named = append(named[:maxNamed-1], "another in `waive-by`")
	}
	if least := slices.IndexFunc(waiveRoles, func(role string) bool { return slices.Contains(by, role) }); least >= 0 {
		named = slices.Insert(named, 0, "someone with "+waiveRoles[least]+" permission")
	}
	who := strings.Join(named, " or ")
	admitsWriters := hasTeam || slices.Contains(by, "write")
	switch {
	case s.SelfWaive != nil && !*s.SelfWaive:
		return who + " (not the author)"
	case s.SelfWaive != nil || !admitsWriters:
		return who
	case hasLogin:
		return who + " (the author only if named, or with maintain or admin)"
	default:
		return who + " (the author only with maintain or admin)"
	}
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
