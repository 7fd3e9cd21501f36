package delegate

import (
	"embed"
	"strings"
	"text/template"

	"github.com/council-action/council-action/internal/text"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var prompts = template.Must(template.New("").Funcs(template.FuncMap{
	// A text cannot close a fence that is named by its own digest.
	"fence": func(content string) string { return text.Digest(content)[:16] },
	"trim":  strings.TrimSpace,
}).ParseFS(promptFiles, "prompts/*.tmpl"))

type promptData struct {
	Task
	// HasBase says that base/ and changed.txt lie beside head/.
	HasBase        bool
	AsksUnreviewed bool
}

func render(name string, data promptData) string {
	var b strings.Builder
	if err := prompts.ExecuteTemplate(&b, name+".md.tmpl", data); err != nil {
		panic(err) // the templates are embedded
	}
	return b.String()
}

func instructions(hasBase bool) string { return render("instructions", promptData{HasBase: hasBase}) }

func (t Task) prompt(hasBase bool) string {
	kind := t.kind()
	return render(kind.template(), promptData{Task: t, HasBase: hasBase, AsksUnreviewed: kind == Review && t.shape().HasUnreviewed()})
}
