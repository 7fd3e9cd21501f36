package delegate

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/hook"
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
			detail = string(f.class) + ": " + f.class.Message(f.cause)
		}
		checks = append(checks, Check{name, f != nil, detail})
	}

	install, f := r.install()
	if f != nil {
		check("Codex", f, "")
		return append(checks, r.hookChecks()...)
	}
	check("Codex", nil, fmt.Sprintf("version %s (the tested one is %s)", install.Version, codex.Pinned))
	provider, f := r.provider()
	check("sign-in", f, describe(provider))
	check("sandbox", r.sandbox(), "starts, reads the code, and can neither write nor read beyond it")
	if flags, f := r.flags(); flags.Offers("--output-schema") {
		check("schema", f, "--output-schema is offered")
	} else {
		check("schema", f, "--output-schema is not offered, so answers are only validated afterwards")
	}
	checks = append(checks, r.hookChecks()...)
	if r.preflight() != nil {
		return checks
	}
	return append(checks, r.smokeTest(ctx, model, effort))
}

func describe(p codex.Provider) string {
	switch {
	case p.Key != "":
		return "an API key"
	case p.Login.File != "":
		return "the stored `codex login`"
	default:
		return "none, which the base URL may not need"
	}
}

func (r *Runner) hookChecks() []Check {
	wiring := r.hooks("")
	var checks []Check
	for _, p := range [][2]string{
		{"before-call", hook.PreToolUse}, {"input-choice", hook.PreToolUse}, {"after-tool", hook.PostToolUse},
		{"is-done", hook.Stop}, {"step-start", ""}, {"tool-choice", ""},
	} {
		c, event := Check{Name: "hook " + p[0]}, p[1]
		switch {
		case event == "":
			c.Detail = "unreachable: Codex has no hook there"
		case wiring.Wired(event):
			c.Detail = "wired to " + event
		default:
			c.Failed, c.Detail = true, "declared but unwired: hooks.json has no "+event+" command. Reinstall council-action."
		}
		checks = append(checks, c)
	}
	return checks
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
