package annotate

import (
	"embed"
	"fmt"
	"net/url"
	"strings"
	"text/template"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

var (
	//go:embed layouts
	layoutFiles embed.FS
	layouts     = template.Must(template.New("").Funcs(template.FuncMap{
		"stance": stance, "sentenceStart": sentenceStart, "mustRevoke": mustRevoke,
		"oneLine": oneLine, "barred": barred, "paths": paths,
		"code": code, "count": text.Count, "next": func(i int) int { return i + 1 },
	}).ParseFS(layoutFiles, "layouts/*.tmpl"))
)

// FileBytes is the limit for a summary that goes to a file.
const FileBytes = 1_000_000

// Page is what a summary shows beside the report.
type Page struct {
	Name string
	// RepositoryURL and RunURL, if set, become links. They are trusted.
	RepositoryURL, RunURL string
	// DefaultBranch is where a new rule goes.
	DefaultBranch string
	// FindingsCommand, if set, prints the findings for a coding agent. A blocked report shows it.
	FindingsCommand string
}

// room is how much of each thing a summary shows.
type room struct{ full, stopping, rest, files, text int }

// Markdown writes the summary in at most limit bytes, which must be 30,000 or
// more. Lists and texts are shortened to fit, but the verdict and every class of gap always stay.
func Markdown(r *scorecard.Report, page Page, limit int) string {
	v := &view{Page: page, Report: r, outline: newOutline(r), room: room{full: 3, stopping: limit / 150, rest: limit / 100, files: 8, text: 2000}}
	for {
		summary := render("summary.md.tmpl", v)
		switch m := &v.room; {
		case len(summary) <= limit:
			return summary
		case m.rest > 10 && max(len(v.Advisory), len(v.Uncounted), v.SkippedFiles()) > 10:
			m.rest = min(m.rest*3/4, m.rest*limit/len(summary))
		case m.stopping > 10:
			m.stopping = min(m.stopping*3/4, max(min(m.stopping, max(len(v.urgent()), len(v.Waived), len(v.Withdrawn)))*limit/len(summary)*9/10, 10))
		case m.text > 40:
			*m = room{full: m.full / 2, stopping: m.stopping / 2, rest: min(m.rest, 10) / 2, files: max(m.files/2, 1), text: m.text / 2}
		default:
			return text.Clip(summary, limit-len("…"))
		}
	}
}

// Inline writes a finding as a review comment, with its suggestion.
func Inline(r *scorecard.Report, f scorecard.Checked) string {
	v := &view{Report: r, room: room{files: 8, text: 2000}}
	return render("inline.md.tmpl", v.With(f))
}

// Note writes one line of Markdown. Both of its texts may hold anything.
func Note(heading, text string) string {
	return "**" + prose(heading, 500) + ":** " + prose(text, 4000) + "\n"
}

func render(layout string, data any) string {
	var b strings.Builder
	if err := layouts.ExecuteTemplate(&b, layout, data); err != nil {
		panic(err) // the layouts are embedded
	}
	return b.String()
}

// view is what the layouts see. Every text that is not ours passes through one of its methods.
type view struct {
	Page
	outline
	Report *scorecard.Report
	room   room
}

type list struct {
	Shown []scorecard.Checked
	Total int
}

func (l list) Hidden() string { return text.Number(l.Total - len(l.Shown)) }

func newList(findings []scorecard.Checked, room int) *list {
	if len(findings) == 0 {
		return nil
	}
	return &list{findings[:min(len(findings), room)], len(findings)}
}

type viewOf struct {
	View    *view
	Finding scorecard.Checked
}

func (v *view) With(f scorecard.Checked) viewOf { return viewOf{v, f} }

func (v *view) Icon() string {
	switch {
	case !v.Report.Passed():
		return "❌"
	case v.warns(v.Report):
		return "⚠️"
	default:
		return "✅"
	}
}

func (v *view) Title() string { return v.title(v.Report) }
func (v *view) Cost() string  { return v.cost(v.Report) }

func (v *view) NextStep() string {
	answer, step := v.nextStep(v.Report)
	return "**" + answer + "**" + labelled(" ", step) + labelled(" ", v.progress(v.Report))
}

func (v *view) Age(f scorecard.Checked) string { return v.age(v.Report, f) }

func (v *view) Claims(f scorecard.Checked) []scorecard.Claim {
	claims := f.AllClaims()
	return claims[:min(len(claims), max(v.room.files*maxClaims/8, 1))]
}

// Brief reports whether there is nothing to list but skipped files.
func (v *view) Brief() bool { return len(v.Report.Findings)+len(v.Gaps)+len(v.Report.Notices) == 0 }

func (v *view) Full() []scorecard.Checked {
	urgent := v.urgent()
	return urgent[:min(len(urgent), v.room.full)]
}

func (v *view) MoreUrgent() *list    { return newList(v.urgent()[len(v.Full()):], v.room.stopping) }
func (v *view) WaivedList() *list    { return newList(v.Waived, v.room.stopping) }
func (v *view) WithdrawnList() *list { return newList(v.Withdrawn, v.room.stopping) }
func (v *view) FixedList() *list     { return newList(v.Fixed, min(v.room.stopping, 20)) }
func (v *view) AdvisoryList() *list  { return newList(v.Advisory, v.room.rest) }
func (v *view) UncountedList() *list { return newList(v.Uncounted, v.room.rest) }
func (v *view) SkippedFiles() int    { return v.Report.CountFiles().Skipped }
func (v *view) Notices() []string {
	return v.Report.Notices[:min(len(v.Report.Notices), 4*v.room.files)]
}
func (v *view) MoreNotices() int { return len(v.Report.Notices) - len(v.Notices()) }

func (v *view) Causes(g gapGroup) []string { return g.Causes[:min(len(g.Causes), (v.room.files+2)/3)] }

func (v *view) Prose(s string) string { return prose(s, v.room.text) }
func (v *view) Quote(s string) string { return block("", excerpt(s, v.room.text)) }

func (v *view) Names(personas []string) string { return some(personas, v.room.files, v.Prose) }
func (v *view) Files(paths []string) string    { return some(paths, v.room.files, code) }
func (v *view) ManyFiles(paths []string) string {
	return some(paths, max(v.room.files, v.room.rest/4), code)
}

func (v *view) HowToAnswer(f scorecard.Checked) string { return prose(howToAnswer(v.Report, f), 1000) }
func (v *view) WhoMayWaive() string                    { return prose(whoMayWaive(v.Report), 1000) }

// Acceptable returns the commit whose gaps a comment could accept, if that would open the gate.
func (v *view) Acceptable() string {
	if r := v.Report; r.Verdict == scorecard.Incomplete && !r.Passed() && r.PullRequest != nil && !r.Withheld {
		return r.PullRequest.Head
	}
	return ""
}

// Place links only to lines that are known to be in the head.
func (v *view) Place(f scorecard.Checked) string {
	if v.RepositoryURL == "" || f.Status == scorecard.Unverified || f.Status == scorecard.Waived || f.Status == scorecard.Fixed || f.Removed || len(f.Path) > 400 {
		return code(f.Ref())
	}
	return fmt.Sprintf("[%s](%s/blob/%s/%s#L%d-L%d)", code(f.Ref()), v.RepositoryURL, v.Report.Head, escapePath(f.Path), f.StartLine, f.EndLine)
}

func escapePath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	return strings.Join(segments, "/")
}

func (v *view) Suggestion(f scorecard.Checked) string {
	if text := suggested(f); text != "" {
		return block("suggestion", text)
	}
	return ""
}
