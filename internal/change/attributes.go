package change

import (
	"context"
	"os"
	"strings"

	"github.com/council-action/council-action/internal/change/filetype"
)

// Attributes is what .gitattributes says of a file.
type Attributes struct {
	Generated bool
	// Filter is what the file's filter stores in its place.
	Filter filetype.Opaque
}

// Attributes returns what rev's .gitattributes files say of paths.
func (r *Repo) Attributes(ctx context.Context, rev string, paths []string) (map[string]Attributes, error) {
	all := map[string]Attributes{}
	if rev == "" || len(paths) == 0 {
		return all, nil
	}
	if err := r.indexAttributes(ctx, "attributes", rev, paths); err != nil {
		return nil, err
	}
	// In a sparse checkout, git would ignore the attributes of folders that are not checked out.
	cmd := r.indexed(ctx, "attributes", "-c", "core.sparseCheckout=false", "-c", "core.attributesFile="+os.DevNull,
		"check-attr", "--cached", "-z", "--stdin", "linguist-generated", "filter")
	cmd.Env = append(cmd.Env, "GIT_ATTR_NOSYSTEM=1")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	out, err := output(cmd)
	for f := fields(out); len(f) >= 3; f = f[3:] { // path, attribute, value
		a := all[f[0]]
		switch name, value := f[1], f[2]; {
		case name != "filter":
			a.Generated = value == "set" || value == "true"
		case value == "lfs":
			a.Filter = filetype.LFSPointer
		case value == "git-crypt" || strings.HasPrefix(value, "git-crypt-"): // the rest names a key
			a.Filter = filetype.Ciphertext
		}
		all[f[0]] = a
	}
	return all, err
}
