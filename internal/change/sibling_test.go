package change

import (
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestASiblingsAddress(t *testing.T) {
	for origin, want := range map[string]string{
		"https://git.example/acme/shop":           "https://git.example/org/rules",
		"https://me@git.example/a/acme/shop.git/": "https://me@git.example/a/org/rules.git",
		"ssh://git@git.example:22/acme/shop.git":  "ssh://git@git.example:22/org/rules.git",
		"git@git.example:acme/shop.git":           "git@git.example:org/rules.git",
		"git@[::1]:/srv/acme/shop":                "git@[::1]:/srv/org/rules",
		"file:///srv/acme/shop.git":               "file:///srv/org/rules",
		"/srv/a:b/acme/shop/.git":                 "/srv/a:b/org/rules",
		"../shop":                                 "/src/org/rules",
		"https://git.example/shop":                "",
		"work:shop":                               "",
	} {
		if got, _ := replaceRepository(origin, "/src/acme/clone", "org/rules"); got != want {
			t.Errorf("%s: got %q, want %q", origin, got, want)
		}
	}
}

// host serves org/rules to the one token that may read it.
func host(t *testing.T, token string) (url, dir, commit string) {
	rules := rig.NewRepo(t)
	rules.Commit(rig.Files{"a.yml": "old"})
	commit = rules.Commit(rig.Files{"a.yml": "\ufeffnew\n", "other.txt": "unwanted"})
	rules.Git("tag", "--annotate", "--message", "One", "v1")
	dir = rig.TempDir(t)
	rules.Git("clone", "--quiet", "--bare", "--config", "uploadpack.allowFilter=true", ".", dir+"/org/rules.git")
	git, err := exec.LookPath("git")
	rig.Must(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, sent, _ := r.BasicAuth(); sent != token || len(r.Header.Values("Authorization")) != 1 {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, dir, commit
}

func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	rig.Must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

func TestASiblingIsReadWithTheRightCredentialsAndLeavesNoTrace(t *testing.T) {
	const token = "may-read-the-rules"
	url, dir, commit := host(t, token)
	header := "http." + url + "/.extraheader"
	basic := func(token string) string {
		return "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x:"+token))
	}
	for name, c := range map[string]struct {
		origin, ref, token, jobToken, fails string
		local, global                       []string
	}{
		"policy-token beats the job's":  {ref: "main", token: token, jobToken: "job", local: []string{header, basic("stored")}},
		"the job's token":               {ref: "v1", jobToken: token, local: []string{header, basic("stored")}},
		"the checkout's helper":         {ref: commit, local: []string{"credential.helper", "!printf 'username=me\\npassword=" + token + "\\n' #"}},
		"the user's header, sent once":  {ref: "main", global: []string{header, basic(token)}},
		"an alias":                      {origin: "work:shop", ref: "main", local: []string{"url." + dir + "/acme/.insteadOf", "work:"}},
		"a token that may not read":     {ref: "main", jobToken: "job", fails: "git fetch: "},
		"no such ref":                   {ref: "v2", token: token, fails: "v2"},
		"a token in origin is not told": {origin: strings.Replace(url, "//", "//private@", 1) + "/acme/shop", ref: "main", fails: "git fetch: "},
	} {
		t.Run(name, func(t *testing.T) {
			checkout, home := rig.NewRepo(t), rig.TempDir(t)
			checkout.Commit(rig.Files{"a": "a"})
			if c.origin == "" {
				c.origin = url + "/acme/shop.git"
			}
			checkout.Git("remote", "add", "origin", c.origin)
			if c.local != nil {
				checkout.Git("config", c.local[0], c.local[1])
			}
			if c.global != nil {
				checkout.Git("config", "--file", home+"/.gitconfig", c.global[0], c.global[1])
			}
			// The last two are as git sets them for a hook.
			for name, value := range map[string]string{"HOME": home, "no_proxy": "127.0.0.1", "GIT_DIR": checkout.Dir + "/.git", "GIT_INDEX_FILE": ".git/index"} {
				t.Setenv(name, value)
			}
			before := snapshot(t, checkout.Dir)
			repo, err := Open(t.Context(), checkout.Dir, RunnerSettings(url, c.jobToken)...)
			rig.Must(t, err)
			defer repo.Close()
			got, err := repo.ReadSibling(t.Context(), Sibling{"org/rules", c.ref, c.token}, func(path string) bool { return path == "a.yml" })
			switch {
			case c.fails == "" && !maps.Equal(got, map[string]string{"a.yml": "new\n"}):
				t.Errorf("got %q, %v", got, err)
			case c.fails != "" && (err == nil || !strings.Contains(err.Error(), c.fails) || strings.Contains(err.Error(), "private")):
				t.Errorf("got %v, want a failure with %q", err, c.fails)
			case !maps.Equal(before, snapshot(t, checkout.Dir)):
				t.Error("the checkout changed")
			}
		})
	}
}
