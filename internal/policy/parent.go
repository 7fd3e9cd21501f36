package policy

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Parent names the policy that another extends. The zero Parent is none.
type Parent struct {
	// Repository is owner/name.
	Repository, Path, Ref string
}

func (p Parent) String() string {
	if p == (Parent{}) {
		return ""
	}
	return p.Repository + "/" + p.Path + "@" + p.Ref
}

var parentForm = regexp.MustCompile(`^(\w[\w.-]*/[\w.-]+)/([^@\x00-\x1f]+)@([^-+\x00-\x20~^:?*\[\\][^\x00-\x20~^:?*\[\\]*)$`)

func setExtends(s *Settings, v string) error {
	m := parentForm.FindStringSubmatch(v)
	if m == nil || !fs.ValidPath(m[1]+"/"+m[2]) || strings.Contains(m[3], "..") {
		return fmt.Errorf("%q is not owner/repo/path@ref, such as acme/policies/council.yml@main", v)
	}
	s.Extends = Parent{m[1], m[2], m[3]}
	return nil
}
