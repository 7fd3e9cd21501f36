package annotate

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// diagnostic is one claim of an open finding.
type diagnostic struct {
	scorecard.Location
	scorecard.Claim
	id         string
	level      Level
	suggestion string
}

// diagnostics gives each path as seen from folder, which is how editors and reviewdog read it.
func diagnostics(r *scorecard.Report, folder string) (all []diagnostic) {
	for _, f := range r.Open() {
		place := scorecard.Location{Path: f.Path, StartLine: max(f.StartLine, 1), EndLine: max(f.EndLine, f.StartLine, 1)}
		if path, err := filepath.Rel(folder, f.Path); err == nil {
			place.Path = filepath.ToSlash(path)
		}
		suggestion := suggested(f)
		for _, claim := range f.AllClaims() {
			d := diagnostic{place, claim, f.ID, level(claim.Severity), suggestion}
			if r.Gate.Stops(claim.Severity) {
				d.level = Failure
			}
			all, suggestion = append(all, d), "" // it came with the worst claim
		}
	}
	return all
}

// suggested is empty, never cut or cleaned, if the suggestion cannot be shown exactly: a click would commit the result.
func suggested(f scorecard.Checked) string {
	text := strings.TrimSuffix(strings.ReplaceAll(f.Suggestion, "\r\n", "\n"), "\n")
	if strings.TrimSpace(text) == "" || len(text) > 10_000 || Printable(text) != text {
		return ""
	}
	return text
}

// Lines writes "path:line:column: level: claim" for each claim of each open finding, as a compiler would.
// Paths start at folder, itself a path from the repository's root. Show Aside with it.
func Lines(r *scorecard.Report, folder string) string {
	var b strings.Builder
	for _, d := range diagnostics(r, folder) {
		b.WriteString(d.line() + "\n")
	}
	return b.String()
}

func (d diagnostic) line() string {
	levels := map[Level]string{Failure: "error", Warning: "warning", notice: "note"}
	message := line(d.Claim.Claim, terminalText)
	if d.Ask != "" {
		message += " Fix: " + line(d.Ask, terminalText)
	}
	path := strings.ReplaceAll(Printable(d.Path), "\n", `\n`)
	return fmt.Sprintf("%s:%d:1: %s: %s [%s, id %s]", path, d.StartLine, levels[d.level], message, d.Severity, d.id)
}

// The parts of https://github.com/reviewdog/reviewdog/blob/v0.20.3/proto/rdf/reviewdog.proto that we fill.
type (
	rdResult struct {
		Source struct {
			Name string `json:"name"`
		} `json:"source"`
		Diagnostics []rdDiagnostic `json:"diagnostics"`
	}
	rdDiagnostic struct {
		Message  string `json:"message"`
		Location struct {
			Path  string  `json:"path"`
			Range rdRange `json:"range"`
		} `json:"location"`
		Severity string `json:"severity"`
		Code     struct {
			Value string `json:"value"`
		} `json:"code"`
		Suggestions []rdSuggestion `json:"suggestions,omitempty"`
		// Output is what reviewdog's local reporter prints.
		Output string `json:"original_output"`
	}
	rdSuggestion struct {
		Range rdRange `json:"range"`
		Text  string  `json:"text"`
	}
	// rdRange has no columns, and so means whole lines.
	rdRange struct {
		Start rdPosition `json:"start"`
		End   rdPosition `json:"end"`
	}
	rdPosition struct {
		Line int `json:"line"`
	}
)

// RDJSON writes each claim of each open finding for reviewdog, with paths as in Lines. Show Aside with it.
func RDJSON(r *scorecard.Report, name, folder string) []byte {
	levels := map[Level]string{Failure: "ERROR", Warning: "WARNING", notice: "INFO"}
	result := rdResult{Diagnostics: []rdDiagnostic{}}
	result.Source.Name = name
	for _, d := range diagnostics(r, folder) {
		// A forge renders the message as Markdown.
		out := rdDiagnostic{Message: prose(d.Claim.Claim, terminalText), Severity: levels[d.level], Output: d.line()}
		if d.Ask != "" {
			out.Message += "\n\nFix: " + prose(d.Ask, terminalText)
		}
		out.Location.Path, out.Location.Range = d.Path, rdRange{rdPosition{d.StartLine}, rdPosition{d.EndLine}}
		out.Code.Value = d.id
		if d.suggestion != "" {
			out.Suggestions = []rdSuggestion{{out.Location.Range, d.suggestion}}
		}
		result.Diagnostics = append(result.Diagnostics, out)
	}
	data, _ := json.MarshalIndent(result, "", "  ") // it holds only strings and numbers
	return append(data, '\n')
}

// Aside writes what a list of findings has no place for: the gaps, the notices and the verdict.
func Aside(r *scorecard.Report) string {
	o, t := newOutline(r), &terminal{}
	for _, g := range o.Gaps {
		t.gap(g)
	}
	for _, notice := range r.Notices {
		t.wrap("", "note: "+notice)
	}
	return t.String() + o.title(r) + ".\n"
}
