package change

import (
	"context"
	"errors"
	"regexp"
	"strings"
)

// OriginName returns origin's repository as owner/name.
func (r *Repo) OriginName(ctx context.Context) (string, error) {
	// The address as it was written comes first. The second has an alias such as work:shop expanded.
	for _, args := range [][]string{{"config", "remote.origin.url"}, {"remote", "get-url", "origin"}} {
		address, err := r.git(ctx, args...)
		if err != nil {
			return "", errors.New("the checkout has no remote named origin")
		}
		if name, ok := NameIn(address); ok {
			return name, nil
		}
	}
	return "", errors.New("origin's address does not end in owner/name")
}

// hostedName matches a URL, or ssh's host:path, that ends in two segments.
var hostedName = regexp.MustCompile(`^(?:[a-zA-Z][\w+.-]*://[^/]+/|[^/]+:/?)(?:[^/]+/)*([\w.-]+/[\w.-]+)$`)

// NameIn returns the owner/name that the address of a repository on some host ends in.
func NameIn(address string) (string, bool) {
	m := hostedName.FindStringSubmatch(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"))
	if m == nil {
		return "", false
	}
	return m[1], true
}
