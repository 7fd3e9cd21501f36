// Package local is the commands for a laptop. Each is a method of Terminal, in a file of its name.
package local

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

// Terminal is where a command reads and writes.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Colour says that Out takes ANSI styles.
	Colour bool
	// Version is ours.
	Version string
}

// Say writes a line of progress or an error.
func (t Terminal) Say(line string) { fmt.Fprintln(t.Err, annotate.Printable(line)) }

func (t Terminal) write(text string) error {
	_, err := io.WriteString(t.Out, text)
	return err
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// access takes the model's key from the environment. Without one, Codex's own login counts.
func access(s policy.Settings) delegate.Config {
	return delegate.Config{APIKey: cmp.Or(os.Getenv("OPENAI_API_KEY"), os.Getenv("CODEX_API_KEY")), BaseURL: s.BaseURL, KeyHeader: s.KeyHeader}
}

// policyRequest reads a policy that --config names from the disk, so that it can be tried before it is merged.
func policyRequest(given policy.Values) policy.Request {
	return policy.Request{Given: given, OnDisk: strings.TrimSpace(given["config"])}
}

func (t Terminal) open(ctx context.Context, s review.Subject, progress func(line string)) (*review.Resources, error) {
	cfg := access(s.Settings)
	cfg.Requester = delegate.LocalRequester(s.Change.Repo.Root)
	resources, err := review.Open(ctx, review.Setup{Repo: s.Change.Repo, OutDir: s.Settings.OutDir, Access: cfg, Version: t.Version, Progress: progress})
	if err == nil {
		resources.Run.Repository, _ = s.Change.Repo.OriginName(ctx) // a checkout need not have one
	}
	return resources, err
}

func (t Terminal) save(resources *review.Resources, result review.Result, name string) error {
	report := result.Report
	return resources.Save(result, annotate.SARIF(report, name, t.Version), annotate.Markdown(report, annotate.Page{Name: name}, annotate.FileBytes))
}
