package delegate

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/scorecard"
)

const openAI = "https://api.openai.com/v1"

// Config says how to reach a model. The zero Config uses OpenAI through the user's `codex login`.
type Config struct {
	APIKey string
	// BaseURL is any Responses API. It may need no key.
	BaseURL string
	// NoKeyHint is added to the failure when there is no way to sign in, to say why.
	NoKeyHint string
	// Program is the council-action binary, which relays Codex's hooks. If empty, it is the one on PATH.
	Program string
	// LogPath is the file that raw output is appended to when something goes wrong. If empty, none is kept.
	LogPath string
	// Private lists folders, such as the checkout, to hide from the model even if they lie below /usr or /etc.
	Private []string
}

// credentials lists what a provider's error could repeat. Some gateways take their key in the URL's query.
func (c Config) credentials() []string {
	keys := []string{c.APIKey, codex.StoredKey()}
	_, query, _ := strings.Cut(c.BaseURL, "?")
	values, _ := url.ParseQuery(query) // it keeps what it can read
	values.Del("api-version")
	for name := range values {
		keys = append(keys, values.Get(name), url.QueryEscape(values.Get(name)))
	}
	return keys
}

// Runner holds what all delegations share: the Codex on PATH, the sign-in and the proven sandbox.
type Runner struct {
	cfg  Config
	root string
	// keys hides our credentials in what Codex says, and realKeys in what the model reads and writes.
	keys, realKeys secrets.Masker
	cancel         context.CancelFunc
	warm           sync.WaitGroup
	logMu          sync.Mutex

	// Each check runs at most once, and only if it is needed.
	install  func() (*codex.Install, *fault)
	provider func() (codex.Provider, *fault)
	flags    func() (codex.Flags, *fault)
	sandbox  func() *fault
}

// NewRunner starts nothing yet. The caller must Close it.
func NewRunner(ctx context.Context, cfg Config) (*Runner, error) {
	root, err := os.MkdirTemp("", "council-")
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil { // Codex reports real paths
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	cfg.Program = cmp.Or(cfg.Program, "council-action")
	cfg.Private = append([]string{os.Getenv("HOME")}, cfg.Private...)
	keys := cfg.credentials()
	r := &Runner{cfg: cfg, root: root, keys: secrets.NewMasker(keys...), realKeys: secrets.NewMasker(secrets.Real(keys...)...), cancel: cancel}
	r.install = sync.OnceValues(func() (*codex.Install, *fault) { return r.findCodex(ctx) })
	r.provider = sync.OnceValues(func() (codex.Provider, *fault) { return r.signIn(ctx) })
	r.flags = sync.OnceValues(func() (codex.Flags, *fault) { return r.readFlags(ctx) })
	r.sandbox = sync.OnceValue(func() *fault { return r.proveSandbox(ctx) })
	return r, nil
}

// Warm starts the preflight in the background, so that it overlaps with the caller's own work.
func (r *Runner) Warm() { r.warm.Go(func() { r.preflight() }) }

// CodexVersion returns the version of the Codex on PATH, or "" if there is none.
func (r *Runner) CodexVersion() string {
	if install, f := r.install(); f == nil {
		return install.Version
	}
	return ""
}

// Close removes the Runner's files. No delegation may be running.
func (r *Runner) Close() error {
	r.cancel()
	r.warm.Wait()
	return os.RemoveAll(r.root)
}

func (r *Runner) preflight() *fault {
	if _, f := r.provider(); f != nil {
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

func (r *Runner) signIn(ctx context.Context) (codex.Provider, *fault) {
	install, f := r.install()
	if f != nil {
		return codex.Provider{}, f
	}
	if r.cfg.APIKey != "" {
		return codex.Provider{BaseURL: cmp.Or(r.cfg.BaseURL, openAI), Key: r.cfg.APIKey}, nil
	}
	login := install.Login(ctx)
	if r.cfg.BaseURL != "" && !login.APIKey {
		login = codex.Login{} // a ChatGPT sign-in is for OpenAI's own servers only
	}
	if r.cfg.BaseURL == "" && login.File == "" {
		cause := strings.TrimSpace("There is no API key, and Codex is not signed in. " + r.cfg.NoKeyHint)
		return codex.Provider{}, &fault{class: scorecard.AuthExpired, cause: cause}
	}
	return codex.Provider{BaseURL: r.cfg.BaseURL, Login: login}, nil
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
