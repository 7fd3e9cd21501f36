package standin

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The one repository, pull request and token that GitHub knows.
const (
	Repository = "acme/shop"
	PullNumber = 12
	Token      = "ghs_aStandInTokenAndNoSecret"
	// APIPath is where an Enterprise Server has its API, so every test uses the longer form.
	APIPath = "/api/v3"
)

// RepositoryJSON has a multi-select custom property, on which go-github v60's own type fails.
const RepositoryJSON = `{"name":"shop","full_name":"acme/shop","owner":{"login":"acme"},"default_branch":"main",
	"custom_properties":{"teams":["web","payments"]}}`

// GitHub serves one repository's API and its git history, and refuses what GitHub
// refuses. Its fields may be read and set while no request is under way.
type GitHub struct {
	*httptest.Server
	Checks                   []*Check
	Comments, ReviewComments []*Comment
	Reviews                  int
	// Submitted holds the reviews that people wrote. Reviews counts only the token's.
	Submitted []*Review
	// Base and Head are the pull request's commits.
	Base, Head string
	// Author opened the pull request, and State is "open" or "closed".
	Author, State string
	// Fork says that the pull request comes from one.
	Fork bool
	// Login is who the token writes as.
	Login string
	// Permissions holds roles by login. A custom role is written "name:base role".
	Permissions map[string]string
	// Teams holds the teams that the token can read, as "org/team", with the state of each login's membership.
	Teams map[string]map[string]string
	// Runs holds workflow runs by id.
	Runs     map[int64]*WorkflowRun
	ReadOnly bool
	Latency  time.Duration
	Limit    RateLimit
	// RejectPath is a file on which no review comment is accepted.
	RejectPath string
	// Releases is a folder of files that are served as any repository's release v1.2.3.
	Releases string
	// Calls lists the API requests, and Overlaps counts the writes that arrived during another.
	Calls    []string
	Overlaps int

	gitDir  string
	mu      sync.Mutex
	writing atomic.Int32
	faults  []Fault
	lastID  int64
	events  []issueEvent
	// elsewhere holds the comments that SayOn added, by repository.
	elsewhere map[string][]Listed
}

// Fault makes the next request that matches fail. An empty Method matches any.
type Fault struct {
	Method, PathHolds string
	Status            int
	Header            http.Header
	// Stored lets the request take effect first.
	Stored bool
	// Lasts makes every request that matches fail for so long, counted from the first.
	Lasts time.Duration
	until time.Time
}

// refusal is an error answer.
type refusal struct {
	status  int
	Message string `json:"message"`
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusUnprocessableEntity, fmt.Sprintf(format, args...)}
}

var (
	notFound  = &refusal{http.StatusNotFound, "Not Found"}
	forbidden = &refusal{http.StatusForbidden, "Resource not accessible by integration"}
)

// NewGitHub serves the repository whose git folder is gitDir.
func NewGitHub(gitDir string) *GitHub {
	g := &GitHub{
		gitDir: gitDir, Login: "github-actions[bot]", Author: "author", State: "open",
		Permissions: map[string]string{}, Runs: map[int64]*WorkflowRun{}, elsewhere: map[string][]Listed{Repository: nil},
	}
	api, repo := http.NewServeMux(), APIPath+"/repos/"+Repository
	pull, issue := fmt.Sprint(repo, "/pulls/", PullNumber), fmt.Sprint(repo, "/issues/", PullNumber)
	route(api, "POST /api/graphql", g.graphQL)
	route(api, "GET "+pull, g.pull)
	route(api, "GET "+repo+"/compare/{range}", g.compare)
	route(api, "GET "+repo+"/collaborators/{login}/permission", g.permission)
	route(api, "POST "+repo+"/check-runs", g.createCheck)
	route(api, "GET "+repo+"/check-runs/{id}", g.getCheck)
	route(api, "PATCH "+repo+"/check-runs/{id}", g.updateCheck)
	route(api, "GET "+repo+"/commits/{sha}/check-runs", g.listChecks)
	route(api, "GET "+issue+"/events", g.listEvents)
	route(api, "GET "+issue+"/comments", g.list(&g.Comments))
	route(api, "GET "+APIPath+"/repos/{owner}/{repo}/issues/comments", g.listRepositoryComments)
	route(api, "GET "+APIPath+"/orgs/{org}/repos", g.listRepositories)
	route(api, "POST "+issue+"/comments", g.createComment)
	route(api, "PATCH "+repo+"/issues/comments/{id}", g.edit(&g.Comments))
	route(api, "DELETE "+repo+"/issues/comments/{id}", g.deleteComment)
	route(api, "GET "+pull+"/comments", g.list(&g.ReviewComments))
	route(api, "POST "+pull+"/comments", g.createReviewComment)
	route(api, "PATCH "+repo+"/pulls/comments/{id}", g.edit(&g.ReviewComments))
	route(api, "GET "+pull+"/reviews", g.listReviews)
	route(api, "POST "+pull+"/reviews", g.createReview)
	route(api, "POST "+pull+"/comments/{id}/replies", g.createReply)
	route(api, "POST "+repo+"/issues/comments/{id}/reactions", g.react(&g.Comments))
	route(api, "POST "+repo+"/pulls/comments/{id}/reactions", g.react(&g.ReviewComments))
	route(api, "GET "+repo+"/actions/runs", g.listRuns)
	route(api, "GET "+repo+"/actions/runs/{id}", g.getRun)
	route(api, "POST "+repo+"/actions/runs/{id}/rerun", g.rerun)
	route(api, "GET "+APIPath+"/orgs/{org}/teams/{team}", g.team)
	route(api, "GET "+APIPath+"/orgs/{org}/teams/{team}/memberships/{login}", g.membership)

	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		switch _, asset, isRelease := strings.Cut(r.URL.Path, "/releases/download/v1.2.3/"); {
		case strings.HasPrefix(r.URL.Path, "/api/"):
			// The answer is held back until the request is over. A client could act on a long one before that, and seem to overlap.
			answer := httptest.NewRecorder()
			g.serveAPI(api, answer, r)
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		case isRelease && g.Releases != "":
			http.ServeFile(w, r, g.Releases+"/"+asset)
		case strings.HasPrefix(r.URL.Path, "/"+Repository+"/"):
			g.serveGit(w, r)
		default:
			http.NotFound(w, r)
		}
	})
	g.Server = httptest.NewServer(mux)
	return g
}

// Fail queues faults.
func (g *GitHub) Fail(faults ...Fault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults = append(g.faults, faults...)
}

// nextFault takes the fault that r meets, if there is one.
func (g *GitHub) nextFault(r *http.Request) (Fault, bool) {
	g.faults = slices.DeleteFunc(g.faults, func(f Fault) bool { return !f.until.IsZero() && time.Now().After(f.until) })
	for i, f := range g.faults {
		if cmp.Or(f.Method, r.Method) == r.Method && strings.Contains(r.URL.Path, f.PathHolds) {
			if f.Lasts == 0 {
				g.faults = slices.Delete(g.faults, i, i+1)
			} else if f.until.IsZero() {
				g.faults[i].until = time.Now().Add(f.Lasts)
			}
			return f, true
		}
	}
	return Fault{}, false
}

// raw is an answer that is already text.
type raw string

// route decodes the request's body as In, and encodes the answer.
func route[In, Out any](mux *http.ServeMux, pattern string, handle func(http.Header, *http.Request, In) (Out, *refusal)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil && r.Method != http.MethodGet && r.Method != http.MethodDelete {
			refuse(w, &refusal{http.StatusBadRequest, "Problems parsing JSON"})
			return
		}
		out, refused := handle(w.Header(), r, in)
		if text, isRaw := any(out).(raw); refused != nil {
			refuse(w, refused)
		} else if isRaw {
			fmt.Fprint(w, text)
		} else {
			fmt.Fprint(w, toJSON(out))
		}
	})
}

func refuse(w http.ResponseWriter, r *refusal) {
	w.WriteHeader(r.status)
	fmt.Fprint(w, toJSON(r))
}

func (g *GitHub) serveAPI(api http.Handler, w http.ResponseWriter, r *http.Request) {
	writes, overlaps := r.Method != http.MethodGet && r.URL.Path != "/api/graphql", false
	if writes {
		overlaps = g.writing.Add(1) > 1
		defer g.writing.Add(-1)
	}
	time.Sleep(g.Latency)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.Calls = append(g.Calls, r.Method+" "+r.URL.Path)
	if overlaps {
		g.Overlaps++
	}
	if f, failing := g.nextFault(r); failing {
		if f.Stored {
			api.ServeHTTP(httptest.NewRecorder(), r)
		}
		for name := range f.Header {
			w.Header().Set(name, f.Header.Get(name))
		}
		refuse(w, &refusal{f.Status, http.StatusText(f.Status)})
		return
	}
	switch limited := g.Limit.admit(w.Header()); {
	case limited != nil:
		refuse(w, limited)
	case r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, &refusal{http.StatusUnauthorized, "Bad credentials"})
	case writes && g.ReadOnly:
		refuse(w, forbidden)
	default:
		api.ServeHTTP(w, r)
	}
}

// GitAuthorization is the header that git must send, exactly once.
func GitAuthorization() string {
	return "basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+Token))
}

func (g *GitHub) serveGit(w http.ResponseWriter, r *http.Request) {
	git, err := exec.LookPath("git")
	if sent := r.Header.Values("Authorization"); err != nil || len(sent) != 1 || sent[0] != GitAuthorization() {
		http.Error(w, "exactly one valid Authorization header is required", http.StatusBadRequest)
		return
	}
	(&cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/" + Repository, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + g.gitDir, "GIT_HTTP_EXPORT_ALL=1"},
	}).ServeHTTP(w, r)
}

func (g *GitHub) git(args ...string) (string, bool) {
	cmd := exec.Command("git", append([]string{"--git-dir", g.gitDir}, args...)...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1"}
	out, err := cmd.Output()
	return strings.TrimSuffix(string(out), "\n"), err == nil
}

func (g *GitHub) nextID() int64 { g.lastID++; return g.lastID }

func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

type nothing struct{}

// PullJSON is the pull request as events and the API have it.
func (g *GitHub) PullJSON() string {
	from := RepositoryJSON
	if g.Fork {
		from = fmt.Sprintf(`{"name":"shop","full_name":"%s/shop"}`, g.Author)
	}
	return fmt.Sprintf(`{"number":%d,"base":{"sha":%q,"ref":"main","repo":%s},"head":{"sha":%q,"ref":"topic","repo":%s},"user":{"login":%q},"state":%q}`,
		PullNumber, g.Base, RepositoryJSON, g.Head, from, g.Author, g.State)
}

func (g *GitHub) pull(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	if !strings.Contains(r.Header.Get("Accept"), "diff") {
		return raw(g.PullJSON()), nil
	}
	diff, _ := g.git("diff", g.Base+"..."+g.Head)
	if strings.Count(diff, "\n") > 20_000 || strings.Count(diff, "\ndiff --git") >= 300 {
		return "", &refusal{http.StatusNotAcceptable, "The diff is too large"}
	}
	return raw(diff + "\n"), nil
}

func (g *GitHub) compare(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	sha, ok := g.git("merge-base", base, head)
	if !ok {
		return "", notFound
	}
	return raw(`{"merge_base_commit":{"sha":"` + sha + `"}}`), nil
}
