package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/budget"
)

// The keys of a policy that are no settings.
const (
	keyInstructions = "instructions"
	keyWaivers      = "waivers"
	keyPrices       = "prices"
	keyModels       = "models"
	keyLocked       = "locked"
)

// place is where a key is set.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p place) fault(err error) *Error { return &Error{p.file, p.line, err.Error()} }

// layer is one policy file and the files beside it, as they are written.
type layer struct {
	path  string
	found bool
	// places holds each key that the file sets.
	places       map[string]place
	values       Values
	instructions []Rule
	waivers      []Waiver
	prices       budget.Prices
	models       map[string]roleModel
	locked       []string
	// mentions are the personas that it names, which a parent may be the one to define.
	mentions []mention
	personas []*Persona
	schemas  []schemaFile
	taught   []Rule
	// linked holds the files that rule files are symbolic links to.
	linked []string
	// lines is the policy file.
	lines []string
}

type mention struct {
	key, name string
	place
}

// readLayer reads the policy at file. Beside a fault, it still returns the policy's `extends` if that can be made out.
func readLayer(src Source, file string) (*layer, error) {
	l := &layer{path: path.Clean(file), places: map[string]place{}, values: Values{}, prices: budget.Prices{}, models: map[string]roleModel{}}
	content, err := read(src, l.path)
	l.found = !errors.Is(err, fs.ErrNotExist)
	if err == nil {
		err = l.parse(content)
	}
	if err != nil && l.found {
		return l, err
	}
	if err := l.readPersonas(src); err != nil {
		return l, err
	}
	return l, l.readRules(src)
}

// parent returns what the layer extends.
func (l *layer) parent() Parent {
	var s Settings
	_ = settingNamed("extends").apply(&s, l.values["extends"]) // it was checked as it was read
	return s.Extends
}

func (l *layer) parse(content string) error {
	l.lines = strings.Split(content, "\n")
	doc := newDocument(l.path)
	root, err := doc.root(content)
	if err != nil {
		return err
	}
	fields := map[string]func(*yaml.Node) error{
		keyInstructions: func(n *yaml.Node) error { return doc.each(n, keyInstructions, l.parseInstruction) },
		keyWaivers:      func(n *yaml.Node) error { return doc.each(n, keyWaivers, l.parseWaiver) },
		keyPrices:       func(n *yaml.Node) error { return l.parsePrices(doc, n) },
		keyModels:       func(n *yaml.Node) error { return l.parseModels(doc, n) },
	}
	for _, setting := range everySetting {
		if setting.InPolicy {
			fields[setting.Name] = func(n *yaml.Node) error { return l.parseSetting(doc, setting, n) }
		}
	}
	lockable := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return key == "extends" })
	fields[keyLocked] = func(n *yaml.Node) error { return l.parseLocked(doc, n, lockable) }

	// `extends` is read first, so that a typo in another key does not lift the parent's locks.
	for pair := range slices.Chunk(root.Content, 2) {
		if root.Kind != yaml.MappingNode || empty(pair[1]) {
			continue
		}
		l.places[pair[0].Value] = (place{l.path, pair[0].Line})
		if pair[0].Value == "extends" {
			if err := fields["extends"](resolve(pair[1])); err != nil {
				return err
			}
		}
	}
	return doc.mapping(root, fields)
}

func (l *layer) parseSetting(doc document, setting Setting, n *yaml.Node) error {
	items := []*yaml.Node{n}
	if setting.List {
		items = listItems(n)
	}
	var values []string
	for _, item := range items {
		value, err := doc.scalar(item, setting.Name)
		if err != nil {
			return err
		}
		var s Settings
		if err := setting.apply(&s, value); err != nil {
			return doc.errorf(item, "%v", err)
		}
		if err := doc.expansion.add(slices.Concat(s.Exclude, s.RuleFiles)); err != nil {
			return doc.errorf(item, "%s: %v", setting.Name, err)
		}
		for _, name := range s.Personas {
			l.mentions = append(l.mentions, mention{setting.Name, name, place{l.path, item.Line}})
		}
		values = append(values, value)
	}
	l.values[setting.Name] = strings.TrimSpace(strings.Join(values, "\n"))
	return nil
}

func (l *layer) parseLocked(doc document, n *yaml.Node, lockable []string) error {
	for _, item := range listItems(n) {
		value, err := doc.scalar(item, keyLocked)
		if err != nil {
			return err
		}
		for _, key := range splitList(value) {
			if !slices.Contains(lockable, strings.ToLower(key)) {
				return doc.errorf(item, "locked: %q is not one of %s", key, strings.Join(lockable, ", "))
			}
			l.locked = append(l.locked, strings.ToLower(key))
		}
	}
	return nil
}

func (l *layer) parsePrices(doc document, n *yaml.Node) error {
	return doc.pairs(n, "prices needs `model: {input: 2, output: 10}` lines", func(model, n *yaml.Node) (err error) {
		l.prices[model.Value], err = doc.price(model, n)
		return err
	})
}

func (l *layer) parseModels(doc document, n *yaml.Node) error {
	return doc.pairs(n, "models needs `persona: {model: name, effort: level}` lines", func(role, n *yaml.Node) (err error) {
		name := strings.ToLower(role.Value)
		if _, twice := l.models[name]; twice {
			return doc.errorf(role, "%q is set twice: keep one", name)
		}
		if name != SecondOpinion {
			l.mentions = append(l.mentions, mention{keyModels, role.Value, place{l.path, role.Line}})
		}
		l.models[name], err = doc.roleModel(n)
		return err
	})
}

func (l *layer) parseInstruction(doc document, n *yaml.Node) error {
	in := Rule{Paths: Globs{"**"}, file: l.path, source: l.path, folder: "."}
	err := doc.mapping(n, map[string]func(*yaml.Node) error{
		"paths": doc.globs(&in.Paths),
		"text": func(n *yaml.Node) error {
			in.written = []passage{scalarPassage(l.lines, n)}
			return doc.text(&in.Text, "text")(n)
		},
	})
	if err == nil && in.Text == "" {
		return doc.errorf(n, "an instruction needs a text")
	}
	l.instructions = append(l.instructions, in)
	return err
}

func (l *layer) parseWaiver(doc document, n *yaml.Node) error {
	var w Waiver
	err := doc.mapping(n, map[string]func(*yaml.Node) error{
		"id":     doc.text(&w.ID, "id"),
		"reason": doc.text(&w.Reason, "reason"),
		"expires": func(n *yaml.Node) error {
			day, err := doc.scalar(n, "expires")
			if err != nil || day == "" {
				return err
			}
			w.Expires, err = time.Parse(time.DateOnly, day)
			if err != nil {
				return doc.errorf(n, "expires: %q is not a date in the form YYYY-MM-DD", day)
			}
			return nil
		},
	})
	if err == nil && (w.ID == "" || w.Reason == "") {
		return doc.errorf(n, "a waiver needs an id and a reason")
	}
	w.ID, w.By = strings.ToLower(w.ID), place{l.path, n.Line}.String()
	l.waivers = append(l.waivers, w)
	return err
}
