package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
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

// Fetch returns the text of the wanted files of a parent's repository, by their paths.
type Fetch func(parent Parent, wanted func(path string) bool) (map[string]string, error)

// parents fetches each parent once.
type parents struct {
	fetch Fetch
	known map[Parent]fetched
}

type fetched struct {
	policy *Policy
	err    error
}

// get returns the policy to extend: the parent's, or the default one for the zero Parent.
func (ps parents) get(parent Parent) (*Policy, error) {
	if parent == (Parent{}) {
		return defaultPolicy(DefaultPath), nil
	}
	f, known := ps.known[parent]
	if !known {
		f.policy, f.err = ps.load(parent)
		ps.known[parent] = f
	}
	return f.policy, f.err
}

func (ps parents) load(parent Parent) (*Policy, error) {
	found, err := ps.fetch(parent, defaultPolicy(parent.Path).Owns)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be fetched: check its name and ref, and that `policy-token`, or on a laptop your git, may read it; "+
			"a fork's run has no secrets, so it needs a public parent\n%w", parent, err)
	}
	// With the repository before each path, every message and waiver says where it is from.
	src := files{}
	for file, content := range found {
		src[parent.Repository+"/"+file] = content
	}
	l, err := readLayer(src, parent.Repository+"/"+parent.Path)
	var p *Policy
	switch {
	case !l.found:
		return nil, fmt.Errorf("%s cannot be read: %s has no file %s at %s", parent, parent.Repository, parent.Path, parent.Ref)
	case err != nil:
	case l.parent() != Parent{}:
		err = l.places["extends"].fault(errors.New("a policy that is extended cannot itself extend another"))
	default:
		l.nameAsParents(parent.Repository)
		p, err = defaultPolicy(DefaultPath).extend(l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is invalid: %w", parent, err)
	}
	p.parent, p.locked = parent, l.locked
	if p.locks(keyFailOnGap) {
		// Left unset, it would follow a repository's `fail-on`, which would then lead around the lock.
		own, err := Resolve(p.values)
		if err != nil {
			return nil, fmt.Errorf("%s is invalid: %w", parent, err)
		}
		p.values[keyFailOnGap] = strconv.FormatBool(own.FailOnGap)
	}
	return p, nil
}

// files is a Source in memory.
type files map[string]string

func (f files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) Read(path string) (string, error) {
	if content, ok := f[path]; ok {
		return content, nil
	}
	return "", fs.ErrNotExist
}
