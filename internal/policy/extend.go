package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// extend lays a layer over p, which is a parent's policy or the default one, and leaves p as it is.
// Instructions, rule files, exclusions and waivers add to p's. Other keys replace p's, unless p locks them.
func (p *Policy) extend(l *layer) (*Policy, error) {
	next := *p
	next.Found, next.path = l.found, l.path
	next.values, next.places = maps.Clone(p.values), maps.Clone(p.places)
	var err error
	next.personas, err = l.layPersonas(p.personas)
	if err != nil {
		return nil, err
	}
	for _, m := range l.mentions {
		if _, err := next.Persona(m.name); err != nil && m.key == keyModels {
			return nil, m.fault(fmt.Errorf("models: %w, %s", err, SecondOpinion))
		} else if err != nil {
			return nil, m.fault(fmt.Errorf("%s: %w", m.key, err))
		}
	}
	if p.locks("personas") {
		next.personas = p.personas
		for _, file := range l.personaFiles() {
			next.ignored = append(next.ignored, p.overrule("personas", "`"+file+"`"))
		}
	}
	if p.locks(keyInstructions) { // a rule file is an instruction in another place
		for _, rule := range l.taught {
			next.ignored = append(next.ignored, p.overrule(keyInstructions, "`"+rule.file+"`"))
		}
	} else {
		next.taught = slices.Concat(p.taught, l.taught)
	}
	for _, key := range slices.Sorted(maps.Keys(l.places)) {
		if !p.locks(key) {
			next.take(l, key)
		} else if p.changedBy(l, key) {
			next.ignored = append(next.ignored, p.overrule(key, fmt.Sprintf("`%s` in `%s`", key, l.path)))
		}
	}
	if _, err := parseGlobs(next.values["exclude"]); err != nil {
		return nil, l.places["exclude"].fault(fmt.Errorf("exclude: with the parent's, %w", err))
	}
	return &next, nil
}

// take gives p a layer's value for key.
func (p *Policy) take(l *layer, key string) {
	var earlier []place
	switch key {
	case keyLocked: // it binds only the policies that extend this one
		return
	case keyInstructions:
		p.Instructions, earlier = slices.Concat(p.Instructions, l.instructions), p.places[key]
	case keyWaivers:
		p.Waivers, earlier = slices.Concat(p.Waivers, l.waivers), p.places[key]
	case "exclude":
		p.values[key], earlier = p.values[key]+"\n"+l.values[key], p.places[key]
	case keyPrices:
		p.prices = l.prices
	case keyModels:
		p.takeModels(l)
	default:
		p.values[key] = l.values[key]
	}
	p.places[key] = append(slices.Clone(earlier), l.places[key])
}

// takeModels keeps the parent's efforts if it locks `effort`, which `models` would otherwise beat.
func (p *Policy) takeModels(l *layer) {
	models := maps.Clone(l.models)
	if p.locks("effort") {
		for _, role := range slices.Sorted(maps.Keys(models)) {
			if effort := models[role].effort; effort != "" && effort != p.models[role].effort {
				p.ignored = append(p.ignored, p.overrule("effort", fmt.Sprintf("the effort of `%s` under `models` in `%s`", role, l.path)))
			}
			models[role] = roleModel{model: models[role].model}
		}
		for role, m := range p.models {
			models[role] = roleModel{models[role].model, m.effort}
		}
	}
	p.models = models
}

// lockOn returns the entry of the parent's `locked` that holds key, or "". An entry also holds the keys that could undo it.
func (p *Policy) lockOn(key string) string {
	locked := func(key string) bool { return slices.Contains(p.locked, key) }
	switch {
	case locked(key):
		return key
	case key == keyModels && locked("model"):
		return "model"
	case key == keyPrices && locked("max-cost") && p.values["max-cost"] != "" && len(p.prices) > 0:
		return "max-cost"
	}
	return ""
}

func (p *Policy) locks(key string) bool { return p.lockOn(key) != "" }

// changedBy reports whether a layer's value for key would change p's, and does not merely repeat it.
func (p *Policy) changedBy(l *layer, key string) bool {
	switch key {
	case keyInstructions, keyWaivers:
		return true
	case keyPrices:
		return !maps.Equal(p.prices, l.prices)
	case keyModels:
		return !maps.Equal(p.models, l.models)
	}
	return p.changedTo(settingNamed(key), l.values[key])
}

func (p *Policy) changedTo(s Setting, value string) bool {
	return strings.TrimSpace(value) != "" && s.show(value) != s.show(p.values[s.Name])
}

// overrule is the notice that an attempt to change a locked key is ignored.
func (p *Policy) overrule(key, attempt string) string {
	return fmt.Sprintf("`%s` is locked by `%s`, so %s is ignored.", p.lockOn(key), p.parent, attempt)
}

// unlocked returns those of given that the parent lets stand.
func (p *Policy) unlocked(given Values) Values {
	allowed := maps.Clone(given)
	maps.DeleteFunc(allowed, func(key, _ string) bool { return p.locks(key) })
	return allowed
}

// attempts names each attempt, by the repository or an input, to change what the parent locks.
func (p *Policy) attempts(given Values) []string {
	notices := slices.Clone(p.ignored)
	for _, s := range All {
		if p.locks(s.Name) && p.changedTo(s, given[s.Name]) {
			notices = append(notices, p.overrule(s.Name, "the input or flag `"+s.Name+"`"))
		}
	}
	return notices
}
