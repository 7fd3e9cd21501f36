package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/scorecard"
)

// Config says how to reach a model. The zero Config uses OpenAI through the user's `codex login`.
type Config struct {
	APIKey string
	// BaseURL is any Responses API. It may need no key.
	BaseURL string
	// KeyHeader names the header in which the provider wants the bare key, if not as the bearer token in Authorization.
	KeyHeader string
	// Requester says whose work is reviewed. Only a digest of its answer is sent, as safety_identifier, and only to OpenAI's own API.
	// It is asked at most once, before the first request. If nil, it is LocalRequester with no repository.
	Requester func() (repository, author string)
	// NoKeyHint is added to the failure when there is no way to sign in, to say why.
	NoKeyHint string
	// NoKeyRemedy, if set, takes the place of the advice to set a key.
	NoKeyRemedy string
	// Program is the council-action binary, which passes on Codex's hooks. If empty, it is the one on PATH.
	Program string
	// LogPath is the file that raw output is appended to when something goes wrong. If empty, none is kept.
	LogPath string
	// Private lists folders, such as the checkout, to hide from the model even if they lie below /usr or /etc.
	Private []string
}

// LocalRequester is a Config.Requester for this machine's user, whom their home folder stands for.
func LocalRequester(repository string) func() (repository, author string) {
	return func() (string, string) { return repository, os.Getenv("HOME") }
}

// Runner holds what all delegations share: the Codex on PATH, the relay and the proven sandbox.
type Runner struct {
	cfg     Config
	root    string
	ownKeys ownKeys
	// open ends with Close, and ctx with the caller's too. background is the work that runs under them.
	ctx, open  context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	// cancelledAt is when ctx ended.
	cancelledAt atomic.Pointer[time.Time]
	logMu       sync.Mutex

	// Each check runs at most once, and only if it is needed.
	install func() (*codex.Install, *fault)
	route   func() (route, *fault)
	flags   func() (codex.Flags, *fault)
	sandbox func() *fault
}

// NewRunner starts nothing yet. ctx bounds its preflight, and any copy that is under way when it ends. The caller must Close it.
func NewRunner(ctx context.Context, cfg Config) (*Runner, error) {
	root, err := os.MkdirTemp("", "council-")
	if err != nil {
		return nil, err
	}
	root, err = filepath.EvalSymlinks(root) // Codex reports real paths
	if err != nil {
		return nil, err
	}
	open, shut := context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithCancel(ctx)
	cfg.Program = cmp.Or(cfg.Program, "council-action")
	if cfg.Requester == nil {
		cfg.Requester = LocalRequester("")
	}
	cfg.Private = append([]string{os.Getenv("HOME")}, cfg.Private...)
	r := &Runner{cfg: cfg, root: root, ownKeys: newOwnKeys(cfg.credentials())}
	r.ctx = ctx
	r.open = open
	r.cancel = func() { cancel(); shut() }
	context.AfterFunc(ctx, func() { r.cancelledAt.Store(new(time.Now())) })
	r.install = sync.OnceValues(func() (*codex.Install, *fault) { return r.findCodex(ctx) })
	r.route = sync.OnceValues(func() (route, *fault) { return r.signIn(ctx) })
	r.flags = sync.OnceValues(func() (codex.Flags, *fault) { return r.readFlags(ctx) })
	r.sandbox = sync.OnceValue(func() *fault { return r.proveSandbox(ctx) })
	return r, nil
}

// Warm starts the preflight in the background, so that it overlaps with the caller's own work.
func (r *Runner) Warm() { r.background.Go(func() { _ = r.preflight() }) }

// CodexVersion returns the version of the Codex on PATH, or "" if there is none.
func (r *Runner) CodexVersion() string {
	if install, f := r.install(); f == nil {
		return install.Version
	}
	return ""
}

// GitHub Actions ends a step about 7 seconds after it cancels it.
const (
	closeAfterCancel = 5500 * time.Millisecond
	shortestClose    = 500 * time.Millisecond
)

// Close stops the relay and any copy in progress, and removes the Runner's files, a large copy in the background. No delegation may be running.
// If the Runner's context was cancelled, Close returns in time for a prompt exit, and what is left goes on in the background.
func (r *Runner) Close() error {
	var late <-chan time.Time
	if r.ctx.Err() != nil {
		at := cmp.Or(r.cancelledAt.Load(), new(time.Now()))
		late = time.After(max(time.Until(at.Add(closeAfterCancel)), shortestClose))
	}
	r.cancel()
	done := make(chan error, 1)
	go func() {
		r.background.Wait()
		done <- remove(r.root)
	}()
	select {
	case err := <-done:
		return err
	case <-late:
		return fmt.Errorf("%s is not removed yet", r.root)
	}
}

func (r *Runner) preflight() *fault {
	if _, f := r.route(); f != nil {
		return f
	}
	if _, f := r.flags(); f != nil {
		return f
	}
	return r.sandbox()
}

// scratch makes an empty folder below the Runner's own.
func (r *Runner) scratch() (string, error) { return os.MkdirTemp(r.root, "") }

func (r *Runner) findCodex(ctx context.Context) (*codex.Install, *fault) {
	dir, err := r.scratch()
	if err != nil {
		return nil, r.unknown("Codex could not be started", err)
	}
	install, err := codex.Find(ctx, dir)
	if errors.Is(err, codex.ErrNotInstalled) {
		return nil, &fault{class: scorecard.NotInstalled, cause: "There is no `codex` on PATH."}
	} else if err != nil {
		return nil, r.unknown("Codex does not start", err)
	}
	return install, nil
}

func (r *Runner) readFlags(ctx context.Context) (flags codex.Flags, f *fault) {
	install, f := r.install()
	if f != nil {
		return "", f
	}
	dir, err := r.scratch()
	if err == nil {
		flags, err = install.Flags(ctx, dir)
	}
	if err != nil {
		return "", r.unknown("`codex exec --help` failed", err)
	}
	return flags, nil
}

func (r *Runner) proveSandbox(ctx context.Context) *fault {
	install, f := r.install()
	if f != nil {
		return f
	}
	dir, err := r.scratch()
	if err == nil {
		err = install.Preflight(ctx, dir, codex.Setup{Instructions: instructions(false), Private: r.cfg.Private})
	}
	if err == nil || ctx.Err() != nil {
		return cancelled(ctx)
	}
	f = r.unknown("The sandbox of Codex "+install.Version+" failed its preflight, so no token was spent", err)
	if install.Version != codex.Pinned {
		f.cause += " The tested version is " + codex.Pinned + "."
	}
	if runtime.GOOS == "linux" {
		f.cause += " It needs Codex's own `bwrap` and unprivileged user namespaces, which containers and AppArmor can forbid."
	}
	return f
}
