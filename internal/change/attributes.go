package change

import (
	"context"
	"os"
	"strings"
)

// Generated returns those of paths that rev's .gitattributes mark linguist-generated.
func (r *Repo) Generated(ctx context.Context, rev string, paths []string) (map[string]bool, error) {
	generated := map[string]bool{}
	if rev == "" || len(paths) == 0 {
		return generated, nil
	}
	if err := r.indexAttributes(ctx, "attributes", rev, paths); err != nil {
		return nil, err
	}
	// In a sparse checkout, git would ignore the attributes of folders that are not checked out.
	cmd := r.indexed(ctx, "attributes", "-c", "core.sparseCheckout=false", "-c", "core.attributesFile="+os.DevNull,
		"check-attr", "--cached", "-z", "--stdin", "linguist-generated")
	cmd.Env = append(cmd.Env, "GIT_ATTR_NOSYSTEM=1")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	out, err := output(cmd)
	for f := fields(out); len(f) >= 3; f = f[3:] { // path, attribute, value
		if f[2] == "set" || f[2] == "true" {
			generated[f[0]] = true
		}
	}
	return generated, err
}
