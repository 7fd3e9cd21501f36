package policy

import (
	"embed"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/codex/answer"
	"github.com/council-action/council-action/scorecard"
)

// The personas that code has to know by name.
const (
	CodeReviewer     = "code-reviewer"
	SecurityReviewer = "security-reviewer"
	dualDeploy       = "dual-deploy-reviewer"
	// Validator signs the finding about an invalid policy. It is never delegated.
	Validator = "policy"
)

//go:embed personas/*.md
var personaFiles embed.FS

// Persona is one reviewer.
type Persona struct {
	Name, Brief string
	// Schema is its own answer schema, if SchemaFile gave it one.
	Schema, SchemaFile string
	// paths is empty for a persona that takes all but prose.
	paths Globs
	// manifests adds Kubernetes manifests wherever they lie.
	manifests bool
	file      string
}

// Takes reports whether persona reviews a file. lines is its content, if that is known.
func (p *Policy) Takes(persona *Persona, file string, lines []string) bool {
	if len(persona.paths) == 0 {
		return p.Owns(file) || !filetype.Prose(file)
	}
	ending := strings.ToLower(path.Ext(file))
	has := func(key string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, key) })
	}
	return persona.paths.Match(file) || persona.manifests && (ending == ".yaml" || ending == ".yml") && has("apiVersion:") && has("kind:")
}

func builtInPersonas() map[string]*Persona {
	personas := map[string]*Persona{}
	for _, name := range []string{CodeReviewer, SecurityReviewer, dualDeploy} {
		file := "personas/" + name + ".md"
		content, _ := personaFiles.ReadFile(file)
		persona, err := parsePersona(name, file, string(content))
		if err != nil {
			panic(err) // the file is embedded
		}
		persona.manifests = name == dualDeploy
		personas[name] = persona
	}
	return personas
}

func parsePersona(name, file, content string) (*Persona, error) {
	if !scorecard.ValidPersona(name) || name == Validator {
		return nil, &Error{file, 1, "a persona's name is its file's: up to 64 letters, digits, - and _, and not " + Validator}
	}
	paths, body, err := parseScoped(file, content)
	if err != nil {
		return nil, err
	}
	persona := &Persona{Name: name, Brief: strings.TrimSpace(body), paths: paths, file: file}
	if persona.Brief == "" {
		return nil, &Error{file, 1, "the persona has no brief: say what it should look for"}
	}
	return persona, nil
}

// parseScoped reads Markdown whose front matter, if it has any, gives `paths`.
func parseScoped(file, content string) (paths Globs, body string, err error) {
	doc := newDocument(file)
	root, body, err := doc.frontMatter(content)
	if err == nil {
		err = doc.mapping(root, map[string]func(*yaml.Node) error{"paths": doc.globs(&paths)})
	}
	return paths, body, err
}

var frontMatter = regexp.MustCompile(`(?s)^(\s*---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|$)(.*)`)

// frontMatter splits Markdown into its front matter, which is null if there is none, and the rest.
func (d document) frontMatter(content string) (root *yaml.Node, body string, err error) {
	matter, body := "", content
	if m := frontMatter.FindStringSubmatch(content); m != nil {
		matter, body = m[1], m[2]
	} else if strings.HasPrefix(strings.TrimSpace(content), "---") {
		return nil, "", &Error{d.file, 1, "the front matter is never closed: end it with a line of ---"}
	}
	root, err = d.root(matter)
	return root, body, err
}

// schemaFile is an answer schema, for the persona that stem names.
type schemaFile struct{ stem, file, content string }

func (l *layer) readPersonas(src Source) error {
	if err := l.eachFile(src, "agents", ".md", l.addPersona); err != nil {
		return err
	}
	return l.eachFile(src, "schemas", ".json", l.addSchema)
}

func (l *layer) eachFile(src Source, folder, ending string, add func(stem, file, content string) error) error {
	prefix := folderBeside(l.path) + "/" + folder + "/"
	for _, file := range src.Paths() {
		name, inside := strings.CutPrefix(file, prefix)
		if !inside {
			continue
		}
		stem, wanted := strings.CutSuffix(strings.ToLower(name), ending)
		if !wanted || stem == "readme" {
			continue
		}
		content, err := read(src, file)
		if err == nil {
			err = add(stem, file, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) addPersona(name, file, content string) error {
	persona, err := parsePersona(name, file, content)
	l.personas = append(l.personas, persona)
	return err
}

func (l *layer) addSchema(stem, file, content string) error {
	if err := answer.CheckCustom(content); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += strings.Count(content[:syntax.Offset], "\n")
		}
		return &Error{file, line, "not a usable JSON Schema: " + err.Error()}
	}
	l.schemas = append(l.schemas, schemaFile{stem, file, content})
	return nil
}

// layPersonas returns the personas that the layer's files make of those beneath.
func (l *layer) layPersonas(beneath map[string]*Persona) (map[string]*Persona, error) {
	p := Policy{personas: maps.Clone(beneath)}
	for _, written := range l.personas {
		persona := *written
		if replaced := p.personas[persona.Name]; replaced != nil {
			persona.Schema = replaced.Schema
			persona.SchemaFile = replaced.SchemaFile
			if len(persona.paths) == 0 {
				persona.paths, persona.manifests = replaced.paths, replaced.manifests
			}
		}
		p.personas[persona.Name] = &persona
	}
	for _, s := range l.schemas {
		named, err := p.Persona(s.stem + "-reviewer")
		if err != nil {
			named, err = p.Persona(s.stem)
			if err != nil {
				return nil, &Error{s.file, 1, "a schema is named after its persona, and " + err.Error()}
			}
		}
		persona := *named
		persona.Schema, persona.SchemaFile = s.content, s.file
		p.personas[persona.Name] = &persona
	}
	return p.personas, nil
}

func (l *layer) personaFiles() (files []string) {
	for _, persona := range l.personas {
		files = append(files, persona.file)
	}
	for _, s := range l.schemas {
		files = append(files, s.file)
	}
	return files
}
