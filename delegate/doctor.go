package delegate

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/hook"
)

//go:embed smoke
var smoke embed.FS

// Check is one line of a diagnosis. If it failed, Detail ends with the remedy.
type Check struct {
	Name   string
	Failed bool
	Detail string
}

// Diagnose tests each thing that a review needs, and then makes one tiny real
// delegation through the call that reviews make.
func (r *Runner) Diagnose(ctx context.Context, model, effort string) []Check {
	var checks []Check
	check := func(name string, f *fault, detail string) {
		if f != nil {
			detail = string(f.class) + ": " + f.message()
		}
		checks = append(checks, Check{name, f != nil, detail})
	}

	install, f := r.install()
	if f != nil {
		check("Codex", f, "")
		return append(checks, r.hookChecks(ctx, new(codex.Install))...)
	}
	check("Codex", nil, fmt.Sprintf("version %s (the tested one is %s)", install.Version, codex.Pinned))
	route, f := r.route()
	check("sign-in", f, route.description)
	check("sandbox", r.sandbox(), "starts, reads the code, and can neither write nor read beyond it")
	if flags, f := r.flags(); flags.Offers("--output-schema") {
		check("schema", f, "--output-schema is offered")
	} else {
		check("schema", f, "--output-schema is not offered, so answers are only validated afterwards")
	}
	checks = append(checks, r.hookChecks(ctx, install)...)
	if r.preflight() != nil {
		return checks
	}
	return append(checks, r.smokeTest(ctx, model, effort))
}

func (r *Runner) hookChecks(ctx context.Context, install *codex.Install) (checks []Check) {
	for _, position := range hook.Positions() {
		c := Check{Name: "hook " + position.Name, Detail: "wired to " + position.Event}
		if position.Event == "" {
			c.Detail = "unreachable: Codex has no hook there"
		} else if err := r.tryHook(ctx, install, position); err != nil {
			c.Failed = true
			c.Detail = fmt.Sprintf("declared but unwired: %s. Reinstall council-action, and make sure that `%s` can be run.", excerpt(err.Error()), r.cfg.Program)
		}
		checks = append(checks, c)
	}
	return checks
}

// tryHook fires a hook through the wiring that a delegation gets.
func (r *Runner) tryHook(ctx context.Context, install *codex.Install, position hook.Position) error {
	dir, err := r.scratch()
	if err != nil {
		return err
	}
	probe, err := hook.NewProbe(dir)
	if err != nil {
		return err
	}
	hooks, stop, err := r.wire(ctx, probe, dir)
	if err != nil {
		return err
	}
	defer stop()
	return position.Try(probe, func(payload []byte) ([]byte, error) {
		return install.FireHook(ctx, filepath.Join(dir, "home"), codex.Setup{Dir: dir, Hooks: hooks}, position.Event, payload)
	})
}

func (r *Runner) smokeTest(ctx context.Context, model, effort string) Check {
	files, _ := fs.Sub(smoke, "smoke") // the name is valid
	response := r.Session(Files(files), model, effort).Run(ctx, Task{Request: Request{
		Persona: "smoke-tester", Target: "greeting.sh", Question: "Read the file with one command. Can it delete anything?",
	}}).Response
	meta := response.Metadata
	c := Check{Name: "delegation", Failed: !response.Covered()}
	if !c.Failed {
		c.Detail = fmt.Sprintf("%s answered in %d ms, for %d tokens.", meta.Model, meta.DurationMS, meta.TokensIn+meta.TokensOut)
	}
	for _, f := range response.Failures {
		c.Detail += fmt.Sprintf(" %s: %s", f.Class, f.Message)
	}
	return c
}
