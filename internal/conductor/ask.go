package conductor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Ask delegates one request about the plan's head, with the same personas, masking and sandbox as a review.
func Ask(ctx context.Context, p *Plan, request delegate.Request, opt Options) (delegate.Outcome, error) {
	persona, err := p.policy.Persona(request.Persona)
	if err != nil {
		return delegate.Outcome{}, Usage(fmt.Errorf("persona: %w", err))
	}
	target := scorecard.ParseTarget(request.Target)
	files := append([]string{target.Path}, request.ContextFiles...)
	h, err := newHead(ctx, p, opt.Secrets)
	if err != nil {
		return delegate.Outcome{}, err
	}
	for i, name := range files {
		files[i] = path.Clean(name)
		if files[i] != "." && !slices.ContainsFunc(p.head.Paths(), func(file string) bool { return change.Within(file, files[i]) }) {
			return delegate.Outcome{}, Usage(fmt.Errorf("%q is not in the working tree, or git ignores it: give a path from the repository's root", name))
		}
		h.unsearched[files[i]] = true
	}
	task := p.task(persona, request, files)
	if content, err := p.head.Read(files[0]); err == nil { // a folder has no content to show
		task.Material = excerpt(target, text.Lines(p.rules.MaskFile(files[0], h.known.Mask(content))), files[1:])
	}
	return opt.Runner.Session(h, p.Settings.Model, p.Settings.Effort).Run(ctx, task), nil
}

// excerpt shows the target's lines, or is empty if they are too many. The model is then told to read them.
func excerpt(target scorecard.Location, lines, contextFiles []string) string {
	var b strings.Builder
	b.WriteString("File: " + displayName(target.Ref()))
	for i, line := range lines {
		if n := i + 1; target.StartLine == 0 || n >= target.StartLine && n <= target.EndLine {
			fmt.Fprintf(&b, "\n %d: %s", n, line)
		}
	}
	for _, file := range contextFiles {
		b.WriteString("\nRead as context: " + displayName(file))
	}
	if b.Len() > batchBytes {
		return ""
	}
	return b.String()
}
