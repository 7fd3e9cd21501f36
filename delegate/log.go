package delegate

import (
	"os"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
)

const maxLogDetail = 64 << 10

// log appends an entry. Each line of its details is indented and stripped of
// control characters, so that raw output can pass for no entry and steer no terminal.
func (r *Runner) log(title string, details ...string) {
	if r.cfg.LogPath == "" {
		return
	}
	var entry strings.Builder
	entry.WriteString("== " + printable(r.ownKeys.inDiagnostics.Mask(title)) + "\n")
	for _, detail := range details {
		for _, line := range text.Lines(text.Clip(r.ownKeys.inDiagnostics.Mask(detail), maxLogDetail)) {
			entry.WriteString("  | " + printable(line) + "\n")
		}
	}
	r.logMu.Lock()
	defer r.logMu.Unlock()
	// A log that cannot be written must not cost the review. The failure itself is in the response.
	if file, err := os.OpenFile(r.cfg.LogPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); err == nil {
		_, _ = file.WriteString(entry.String())
		_ = file.Close()
	}
}

func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(line, "##[", "## ["))
}
