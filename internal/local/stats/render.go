package stats

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	prettytext "github.com/jedib0t/go-pretty/v6/text"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/text"
)

const (
	// mostUnread is how many of the things that could not be read a page names.
	mostUnread = 50
	// mostWeeks is how many bars a chart has.
	mostWeeks = 26
	// Where a terminal's paragraph wraps, and where a column does.
	pageWidth, columnWidth = 100, 44
)

var (
	//go:embed layouts
	layoutFiles embed.FS
	layouts     = template.Must(template.New("").Funcs(template.FuncMap{"count": text.Count}).ParseFS(layoutFiles, "layouts/*.tmpl"))
)

// padding is what WrapSoft fills a line with.
var padding = regexp.MustCompile(`(?m) +$`)

// view is what the layout sees. Every text that is not ours passes through Prose or Table.
type view struct {
	*Result
	Markdown bool
	grids    map[string]grid
}

// Text writes the result for a terminal.
func (r *Result) Text() string { return render(view{r, false, r.tables()}) }

// Markdown writes the result for a job's summary or an issue.
func (r *Result) Markdown() string { return render(view{r, true, r.tables()}) }

func render(v view) string {
	var b strings.Builder
	if err := layouts.ExecuteTemplate(&b, "stats.tmpl", v); err != nil {
		panic(err) // the layouts are embedded
	}
	if v.Markdown {
		return b.String()
	}
	var wrapped strings.Builder
	for line := range strings.Lines(b.String()) {
		if isTable := strings.IndexAny(line, "┌├│└") == 0; !isTable {
			line = prettytext.WrapSoft(strings.TrimSuffix(line, "\n"), pageWidth) + "\n"
		}
		wrapped.WriteString(line)
	}
	return padding.ReplaceAllString(wrapped.String(), "")
}

func (v view) When() string {
	const layout = "2006-01-02 15:04 MST"
	if v.ended {
		return "from " + v.Since.Format(layout) + " until " + v.Until.Format(layout)
	}
	return "since " + v.Since.Format(layout)
}

func (v view) Heading(words string) string {
	if v.Markdown {
		return "### " + words
	}
	return strings.ToUpper(words)
}

func (v view) Prose(s string) string {
	if v.Markdown {
		return annotate.Prose(s)
	}
	return oneLine(s)
}

// Subject names the repository, if there is only one.
func (v view) Subject() string {
	if len(v.Repositories) == 1 {
		return v.Prose(v.Repositories[0].Repository)
	}
	return text.Number(len(v.Repositories)) + " repositories"
}

func (v view) NamedUnread() []Unread { return v.Unread[:min(len(v.Unread), mostUnread)] }
func (v view) MoreUnread() int       { return len(v.Unread) - len(v.NamedUnread()) }

// Table is "" for one that has no rows.
func (v view) Table(name string) string {
	switch g := v.grids[name]; {
	case len(g.rows) == 0:
		return ""
	case v.Markdown:
		return g.markdown()
	default:
		return g.terminal()
	}
}

func (g grid) terminal() string {
	w := table.NewWriter()
	w.SetStyle(table.StyleLight)
	w.Style().Format.Header = prettytext.FormatDefault
	var header table.Row
	var columns []table.ColumnConfig
	for i, title := range g.header {
		column := table.ColumnConfig{Number: i + 1, WidthMax: columnWidth, WidthMaxEnforcer: wrapLines}
		if g.rows[0][i].kind == figureKind {
			column.Align = prettytext.AlignRight
		}
		header = append(header, title)
		columns = append(columns, column)
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(columns)
	for _, cells := range g.rows {
		var row table.Row
		for _, c := range cells {
			row = append(row, c.join(oneLine, "\n"))
		}
		w.AppendRow(row)
	}
	return w.Render()
}

// wrapLines keeps the line breaks that are there.
func wrapLines(s string, width int) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = prettytext.WrapSoft(line, width)
	}
	return strings.Join(lines, "\n")
}

func (g grid) markdown() string {
	var rule []string
	for _, c := range g.rows[0] {
		alignment := "---"
		if c.kind == figureKind {
			alignment = "--:"
		}
		rule = append(rule, alignment)
	}
	lines := []string{markdownRow(g.header), markdownRow(rule)}
	for _, cells := range g.rows {
		var row []string
		for _, c := range cells {
			row = append(row, c.join(c.kind.markdown, "<br>"))
		}
		lines = append(lines, markdownRow(row))
	}
	return strings.Join(lines, "\n")
}

func markdownRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

// markdown lets no code span hold a bar, which would end the cell even there.
func (k kind) markdown(s string) string {
	switch {
	case strings.Contains(s, "|"):
		return annotate.Prose(strings.ReplaceAll(s, "`", "'"))
	case k == nameKind:
		return annotate.Code(s)
	default:
		return annotate.Prose(s)
	}
}

// join marks each line of several.
func (c cell) join(escape func(string) string, lineBreak string) string {
	var lines []string
	for _, line := range c.lines {
		if len(c.lines) > 1 {
			line = "• " + line
		}
		lines = append(lines, escape(line))
	}
	return strings.Join(lines, lineBreak)
}

// chart holds only dates and numbers, so nobody's text reaches Mermaid.
type chart struct {
	Weeks, Reviewed, Blocked string
	Top                      int
}

// Chart counts each pull request in the week in which our comment was last written.
func (v view) Chart() chart {
	reviewed, blocked := map[time.Time]int{}, map[time.Time]int{}
	last := monday(v.Until)
	if v.ended {
		last = monday(v.Until.Add(-time.Second)) // its end is no part of it
	}
	for _, p := range v.PullRequests {
		week := monday(p.Updated)
		if p.History != None {
			reviewed[week]++
		}
		if p.Blocked {
			blocked[week]++
		}
	}
	var weeks, bars, line []string
	top := 1
	for back := mostWeeks - 1; back >= 0; back-- {
		week := last.AddDate(0, 0, -7*back)
		if week.Before(monday(v.Since)) {
			continue
		}
		weeks = append(weeks, week.Format(`"Jan 2"`))
		bars = append(bars, fmt.Sprint(reviewed[week]))
		line = append(line, fmt.Sprint(blocked[week]))
		top = max(top, reviewed[week])
	}
	return chart{strings.Join(weeks, ", "), strings.Join(bars, ", "), strings.Join(line, ", "), top}
}
