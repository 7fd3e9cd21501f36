// Package ci owns everything GitHub: the event, the runner protocol, the check
// run, the comments, and the commands that people give in comments.
package ci

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/council-action/council-action/annotate"
)

// Runner speaks the protocol of the Actions runner: inputs, outputs, workflow commands and the step summary.
type Runner struct {
	getenv func(string) string
	mu     sync.Mutex
	log    io.Writer
}

// NewRunner returns a Runner that reads getenv and logs to log.
func NewRunner(getenv func(string) string, log io.Writer) *Runner {
	return &Runner{getenv: getenv, log: log}
}

// Input returns one of the action's inputs.
func (r *Runner) Input(name string) string {
	return strings.TrimSpace(r.getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
}

// Output sets one of the action's outputs.
func (r *Runner) Output(name, value string) error {
	if !strings.ContainsAny(value, "\r\n") {
		return r.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
	}
	end := rand.Text() // a value cannot know it, so it cannot end early and set other outputs
	return r.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, end, value))
}

func (r *Runner) summary(markdown string) error {
	return r.appendTo("GITHUB_STEP_SUMMARY", markdown+"\n")
}

func (r *Runner) appendTo(variable, text string) error {
	path := r.getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// Print logs text as text. The runner obeys :: after any white space, and ##[ anywhere in a line.
func (r *Runner) Print(text string) {
	var b strings.Builder
	for line := range strings.Lines(annotate.Printable(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", ": :", 1)
		}
		b.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	r.write(b.String())
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (r *Runner) annotate(a annotate.Annotation) {
	command, place := string(a.Level), ""
	if a.Level == annotate.Failure {
		command = "error"
	}
	if a.Path != "" {
		place = fmt.Sprintf("file=%s,line=%d,endLine=%d,", escapeProperty.Replace(annotate.Printable(a.Path)), a.StartLine, a.EndLine)
	}
	r.write(fmt.Sprintf("::%s %stitle=%s::%s\n", command, place, escapeProperty.Replace(a.Title), escapeMessage.Replace(annotate.Printable(a.Message))))
}

func (r *Runner) write(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = io.WriteString(r.log, strings.ReplaceAll(text, "##[", "## ["))
}
