package change

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/council-action/council-action/internal/text"
)

const siblingTimeout = 2 * time.Minute

// Sibling is another repository on origin's host, at one ref.
type Sibling struct {
	// Repository is owner/name.
	Repository, Ref string
	// Token, if not empty, takes the place of the checkout's credentials over HTTP.
	Token string
}

// ReadSibling returns the text of a sibling's wanted files, by their paths. It fetches into
// a scratch repository, so that the checkout gains no object, shallow mark or credential.
func (r *Repo) ReadSibling(ctx context.Context, s Sibling, wanted func(path string) bool) (map[string]string, error) {
	other, err := r.openSibling(ctx, s)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(other.scratch)
	ctx, cancel := context.WithTimeout(ctx, siblingTimeout)
	defer cancel()
	_, err = other.git(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--depth=1", "--filter=blob:limit=1m", "--", "sibling", s.Ref)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, errors.New(userInfo.ReplaceAllString(err.Error(), "://"))
	}
	tree, err := other.Tree(ctx, "FETCH_HEAD")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, path := range tree.Paths() {
		if !wanted(path) {
			continue
		}
		data, err := tree.readThroughLinks(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %s", text.QuoteName(path), userInfo.ReplaceAllString(err.Error(), "://"))
		}
		files[path] = text.Decode(data)
	}
	return files, nil
}

// readThroughLinks returns a file's bytes. A symbolic link gives those of the file that it leads to in the tree, or none.
func (t *Tree) readThroughLinks(ctx context.Context, path string) ([]byte, error) {
	id := t.Blob(path)
	if t.Link(path) {
		cmd := t.repo.command(ctx, "cat-file", "--batch-check=file %(objecttype) %(objectname)", "--follow-symlinks")
		cmd.Stdin = strings.NewReader(t.rev + ":" + path + "\n")
		answer, err := output(cmd)
		target, isFile := strings.CutPrefix(answer, "file blob ")
		if !isFile || !objectID.MatchString(target) {
			return nil, err
		}
		id = target
	}
	return rawOutput(t.repo.command(ctx, "cat-file", "blob", id))
}

var userInfo = regexp.MustCompile(`://[^/\s]*@`)

// checkoutVariables point git at parts of a checkout. Git sets some of them for its hooks.
var checkoutVariables = strings.Fields(`GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_SHALLOW_FILE GIT_GRAFT_FILE
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE`)

// openSibling makes an empty repository whose remote "sibling" is reached as the checkout reaches origin.
func (r *Repo) openSibling(ctx context.Context, s Sibling) (*Repo, error) {
	address, err := r.siblingAddress(ctx, s.Repository)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(r.scratch, "sibling-")
	if err != nil {
		return nil, err
	}
	env := func(settings []Setting) []string {
		return append(slices.DeleteFunc(environment(settings), func(v string) bool {
			name, _, _ := strings.Cut(v, "=")
			return slices.Contains(checkoutVariables, name)
		}), "GIT_DIR="+dir)
	}
	other := &Repo{Root: r.Root, env: env(nil), scratch: dir}
	if _, err := other.git(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	settings := r.transportSettings(ctx)
	for _, shared := range other.transportSettings(ctx) { // a header that is set twice is sent twice
		if i := slices.Index(settings, shared); i >= 0 {
			settings = slices.Delete(settings, i, i+1)
		}
	}
	if u, err := url.Parse(address); err == nil && s.Token != "" && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		address = u.String()
		settings = append(settings, RunnerSettings(address, s.Token)...)
	}
	other.env = env(append(settings, Setting{"remote.sibling.url", address}))
	return other, nil
}

// transportSettings returns, in order, the configuration that says how to reach a remote.
func (r *Repo) transportSettings(ctx context.Context) (settings []Setting) {
	out, _ := r.git(ctx, "config", "-z", "--get-regexp", `^(credential|http|protocol|safe|ssh|url)\.|^core\.(askpass|gitproxy|sshcommand)$`) // it fails if there is none
	for _, entry := range fields(out) {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		settings = append(settings, Setting{key, value})
	}
	return settings
}

func (r *Repo) siblingAddress(ctx context.Context, repository string) (string, error) {
	// The address as it was written comes first. The second has an alias such as work:shop expanded.
	for _, args := range [][]string{{"config", "remote.origin.url"}, {"remote", "get-url", "origin"}} {
		origin, err := r.git(ctx, args...)
		if err != nil {
			return "", errors.New("the checkout has no remote named origin, whose host it would come from")
		}
		if address, ok := replaceRepository(origin, r.Root, repository); ok {
			return address, nil
		}
	}
	return "", fmt.Errorf("origin's address does not end in owner/name, so there is no telling where %s is", repository)
}

var (
	// remoteAddress matches a URL, or ssh's host:path, up to where the path starts.
	remoteAddress = regexp.MustCompile(`^([a-zA-Z][\w+.-]*://[^/]*/|(?:[^/:\[]*\[[^/\]]+\]|[^/:]+):)(.*)$`)
	lastSegments  = regexp.MustCompile(`^(.*/)?[^/]+/[^/]+?(\.git)?$`)
)

// replaceRepository puts repository in place of the last two segments of an address. A relative path starts at root.
func replaceRepository(address, root, repository string) (string, bool) {
	host, path := "", address
	if m := remoteAddress.FindStringSubmatch(address); m != nil {
		host, path = m[1], m[2]
	} else if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		path = filepath.Join(root, path)
	}
	m := lastSegments.FindStringSubmatch(strings.TrimSuffix(strings.TrimRight(path, "/"), "/.git"))
	if m == nil {
		return "", false
	}
	// On disk, git itself tries a name with and without the ending.
	repository = strings.TrimSuffix(repository, ".git")
	if host != "" && !strings.HasPrefix(host, "file:") {
		repository += m[2]
	}
	return host + m[1] + repository, true
}
