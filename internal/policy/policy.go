// Package policy owns the settings, the policy file, the personas and the rules.
package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const maxFileBytes = 256 << 10

// Source holds a policy's files.
type Source interface {
	Paths() []string
	// Read returns an error that is fs.ErrNotExist for a missing file.
	Read(path string) (string, error)
}

// Policy is a repository's policy file with the personas and rules beside it.
type Policy struct {
	// Found says that the policy file exists.
	Found        bool
	Instructions []Rule
	Waivers      []Waiver

	path     string
	values   Values
	prices   budget.Prices
	models   map[string]roleModel
	personas map[string]*Persona
	// taught holds the rule files beside the policy and its parent.
	taught []Rule
	// places says where each key was set.
	places map[string][]place
	// parent is the policy that this one extends, and locked its list of that name.
	parent Parent
	locked []string
	// ignored names the repository's attempts to change what is locked.
	ignored []string
}

// Waiver is a waiver in the policy file.
type Waiver struct {
	scorecard.Waiver
	// Expires is the last day on which it holds, in UTC. Zero means never.
	Expires time.Time
}

// Expired reports whether the waiver's last day is over.
func (w Waiver) Expired(now time.Time) bool {
	return !w.Expires.IsZero() && !now.Before(w.Expires.AddDate(0, 0, 1))
}

// Error is a fault in one of the policy's files.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// defaultPolicy is the policy of a repository that has none at file.
func defaultPolicy(file string) *Policy {
	return &Policy{path: path.Clean(file), values: Values{}, places: map[string][]place{}, personas: builtInPersonas()}
}

// disk is a Source of the folder beside a policy file.
type disk string

func (d disk) Paths() (paths []string) {
	found, _ := fs.Glob(os.DirFS(string(d)), "*/*") // the pattern is valid
	nested, _ := doublestar.Glob(os.DirFS(string(d)), rulesFolder+"/*/**/*", doublestar.WithNoFollow())
	found = append(found, nested...)
	slices.Sort(found)
	for _, name := range found {
		paths = append(paths, filepath.Join(string(d), name))
	}
	return paths
}

func (disk) Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	return text.Decode(data), err
}

func read(src Source, file string) (string, error) {
	content, err := src.Read(file)
	if len(content) > maxFileBytes {
		return "", &Error{file, 1, fmt.Sprintf("the file is over the limit of %d KiB", maxFileBytes>>10)}
	}
	return withLineFeeds(text.Replace(content)), err
}

// withLineFeeds ends each line with \n. Beside those, a stray \r ends no line, as git counts them.
func withLineFeeds(content string) string {
	if !strings.Contains(content, "\n") {
		return strings.ReplaceAll(content, "\r", "\n")
	}
	return strings.ReplaceAll(content, "\r\n", "\n")
}

// folderBeside returns the folder of a policy file's personas, schemas and rules.
func folderBeside(file string) string { return path.Join(path.Dir(file), "council") }

// Owns reports whether file is one of the policy's own.
func (p *Policy) Owns(file string) bool {
	return file == p.path || strings.HasPrefix(file, folderBeside(p.path)+"/")
}

// Settings lays given over the policy's values, but for those that its parent locks.
// The result names every persona that takes part. A fault that lies in a policy file is an *Error.
func (p *Policy) Settings(given Values) (Settings, error) {
	given = p.unlocked(given)
	s, err := p.resolve(given)
	if err != nil {
		return s, err
	}
	if err = s.checkPrices(); err != nil && strings.TrimSpace(given["max-cost"]) == "" {
		return s, p.places["max-cost"][0].fault(err)
	}
	return s, err
}

func (p *Policy) resolve(given Values) (Settings, error) {
	s, err := Resolve(p.values, given)
	s.Prices = p.prices
	s.models = p.models
	if err == nil {
		s.Personas, err = p.personaNames(s.Personas)
	}
	return s, err
}

// Persona returns a persona by its name in any letter case.
func (p *Policy) Persona(name string) (*Persona, error) {
	if persona := p.personas[strings.ToLower(name)]; persona != nil {
		return persona, nil
	}
	return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(p.personas)), ", "))
}

func (p *Policy) personaNames(chosen []string) ([]string, error) {
	if len(chosen) == 0 {
		return slices.Sorted(maps.Keys(p.personas)), nil
	}
	var names []string
	for _, name := range chosen {
		persona, err := p.Persona(name)
		if err != nil {
			return nil, fmt.Errorf("personas: %w", err)
		}
		names = append(names, persona.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
