package starter

import (
	_ "embed"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/template"
)

//go:embed steps.txt.tmpl
var stepsLayout string

var (
	stepsTemplate = template.Must(template.New("steps").Parse(stepsLayout))
	keyInput      = regexp.MustCompile(`(?m)^[^#\n]*openai-api-key:`)
)

// remaining is what decides the steps that are left.
type remaining struct {
	Pin Pin
	// Pinned says that a workflow was written, and so uses Pin.
	Pinned bool
	// Keyless is the commands workflow, if one was kept that cannot review.
	Keyless string
	// Dependabot is its configuration file, if there is one.
	Dependabot string
}

// WriteSteps says what is left for a person to do in the checkout at dir, once Write has returned files.
func WriteSteps(out io.Writer, dir string, files []File, pin Pin) error {
	r := remaining{Pin: pin}
	r.Pinned = slices.ContainsFunc(files, func(f File) bool { return !f.Kept && (f.Path == reviewPath || f.Path == commandsPath) })
	if commands, _ := os.ReadFile(filepath.Join(dir, commandsPath)); !keyInput.Match(commands) { // one that cannot be read has no key either
		r.Keyless = commandsPath
	}
	for _, name := range []string{".github/dependabot.yaml", ".github/dependabot.yml"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			r.Dependabot = name
		}
	}
	return stepsTemplate.Execute(out, r)
}
