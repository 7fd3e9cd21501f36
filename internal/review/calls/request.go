package calls

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// RequestedFiles returns the paths that a request names, its target first.
func RequestedFiles(request delegate.Request) []string {
	files := append([]string{scorecard.ParseTarget(request.Target).Path}, request.ContextFiles...)
	for i, name := range files {
		files[i] = path.Clean(name)
	}
	return files
}

// Request makes a task of a user's own request to a persona about the head.
func (b Builder) Request(request delegate.Request, persona *policy.Persona) (delegate.Task, error) {
	head := b.change.Head
	files := RequestedFiles(request)
	for _, name := range files {
		if name != "." && !slices.ContainsFunc(head.Paths(), func(file string) bool { return change.Within(file, name) }) {
			return delegate.Task{}, policy.Usage(fmt.Errorf("%q is not in the working tree, or git ignores it: give a path from the repository's root", name))
		}
	}
	task := b.task(persona, request, files)
	if content, err := head.Read(files[0]); err == nil { // a folder has no content to show
		lines := text.Lines(b.workspace.MaskFile(files[0], text.Escape(content)))
		task.Material = excerpt(scorecard.ParseTarget(request.Target), lines, !utf8.ValidString(content), files[1:])
	}
	return task, nil
}

// excerpt shows the target's lines, or is empty if they are too many. The model is then told to read them.
func excerpt(target scorecard.Location, lines []string, escaped bool, contextFiles []string) string {
	var b strings.Builder
	b.WriteString("File: " + text.QuoteName(target.Ref()))
	if escaped {
		b.WriteString(" (" + plan.EscapedNote + ")")
	}
	for i, line := range lines {
		if n := i + 1; target.StartLine == 0 || n >= target.StartLine && n <= target.EndLine {
			fmt.Fprintf(&b, "\n %d: %s", n, line)
		}
	}
	for _, file := range contextFiles {
		b.WriteString("\nRead as context: " + text.QuoteName(file))
	}
	if b.Len() > plan.BatchBytes {
		return ""
	}
	return b.String()
}
