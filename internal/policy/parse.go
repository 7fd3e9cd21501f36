package policy

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// parse reads the policy file.
func (p *Policy) parse(content string) error {
	doc := document{p.path}
	root, err := doc.root(content)
	if err != nil {
		return err
	}
	fields := map[string]func(*yaml.Node) error{
		"instructions": func(n *yaml.Node) error { return doc.each(n, "instructions", p.parseInstruction) },
		"waivers":      func(n *yaml.Node) error { return doc.each(n, "waivers", p.parseWaiver) },
		"prices": func(n *yaml.Node) error {
			return doc.pairs(n, "prices needs `model: {input: 2, output: 10}` lines", func(model, n *yaml.Node) (err error) {
				p.prices[model.Value], err = doc.price(model, n)
				return err
			})
		},
		"models": func(n *yaml.Node) error {
			return doc.pairs(n, "models needs `persona: {model: name, effort: level}` lines", func(role, n *yaml.Node) (err error) {
				name := strings.ToLower(role.Value)
				if _, err := p.Persona(name); err != nil && name != SecondOpinion {
					return doc.errorf(role, "models: %v, %s", err, SecondOpinion)
				}
				p.models[name], err = doc.roleModel(n)
				return err
			})
		},
	}
	for _, setting := range everySetting {
		if setting.InPolicy {
			fields[setting.Name] = func(n *yaml.Node) error { return p.parseSetting(doc, setting, n) }
		}
	}
	return doc.mapping(root, fields)
}

func (p *Policy) parseSetting(doc document, setting Setting, n *yaml.Node) error {
	items := []*yaml.Node{n}
	if setting.List && n.Kind == yaml.SequenceNode {
		items = n.Content
	}
	var values []string
	for _, item := range items {
		value, err := doc.scalar(item, setting.Name)
		if err != nil {
			return err
		}
		var s Settings
		if err = setting.apply(&s, value); err == nil {
			_, err = p.personaNames(s.Personas)
		}
		if err != nil {
			return doc.errorf(item, "%v", err)
		}
		values = append(values, value)
	}
	p.values[setting.Name] = strings.Join(values, "\n")
	return nil
}

func (p *Policy) parseInstruction(doc document, n *yaml.Node) error {
	in := Instruction{Paths: Globs{"**"}}
	err := doc.mapping(n, map[string]func(*yaml.Node) error{"paths": doc.globs(&in.Paths), "text": doc.text(&in.Text, "text")})
	if err == nil && in.Text == "" {
		return doc.errorf(n, "an instruction needs a text")
	}
	p.Instructions = append(p.Instructions, in)
	return err
}

func (p *Policy) parseWaiver(doc document, n *yaml.Node) error {
	var w Waiver
	err := doc.mapping(n, map[string]func(*yaml.Node) error{
		"id":     doc.text(&w.ID, "id"),
		"reason": doc.text(&w.Reason, "reason"),
		"expires": func(n *yaml.Node) error {
			day, err := doc.scalar(n, "expires")
			if err != nil || day == "" {
				return err
			}
			if w.Expires, err = time.Parse(time.DateOnly, day); err != nil {
				return doc.errorf(n, "expires: %q is not a date in the form YYYY-MM-DD", day)
			}
			return nil
		},
	})
	if err == nil && (w.ID == "" || w.Reason == "") {
		return doc.errorf(n, "a waiver needs an id and a reason")
	}
	w.ID, w.By = strings.ToLower(w.ID), fmt.Sprintf("%s:%d", p.path, n.Line)
	p.Waivers = append(p.Waivers, w)
	return err
}
