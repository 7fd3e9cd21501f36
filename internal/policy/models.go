package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/budget"
)

// SecondOpinion is the role, beside the personas, that can have a model of its own.
const SecondOpinion = "second-opinion"

// roleModel is an entry of `models`. An empty field is unset.
type roleModel struct{ model, effort string }

// ModelFor returns the model and effort of a persona, or of SecondOpinion. An empty one is Codex's default.
func (s Settings) ModelFor(role string) (model, effort string) {
	return cmp.Or(s.models[role].model, s.Model), cmp.Or(s.models[role].effort, s.Effort)
}

// Roles lists all that may call a model. A recheck is made like a second opinion, so that role is there even when they are off.
func (s Settings) Roles() []string { return append(slices.Clone(s.Personas), SecondOpinion) }

// checkPrices refuses a max-cost that could not be kept.
func (s Settings) checkPrices() error {
	if s.MaxCost == 0 {
		return nil
	}
	if len(s.Prices) == 0 {
		return fmt.Errorf("max-cost: %v needs `prices` in the policy, as in `prices: {MODEL: {input: 2, cached: 0.5, output: 10}}`", s.MaxCost)
	}
	for _, role := range s.Roles() {
		model, _ := s.ModelFor(role)
		if _, priced := s.Prices[model]; model != "" && !priced {
			return fmt.Errorf("max-cost: the model %q has no price: the policy's `prices` has only %s", model, strings.Join(slices.Sorted(maps.Keys(s.Prices)), ", "))
		}
	}
	return nil
}

// maxDollars is far above any real price or budget, and keeps every sum finite.
const maxDollars = 1_000_000

func parseDollars(v string) (float64, error) {
	n, err := strconv.ParseFloat(v, 64)
	if err == nil && n >= 0 && n <= maxDollars {
		return n, nil
	}
	return 0, fmt.Errorf("%q is not a number of dollars from 0 to %d, in plain digits such as 2.50", v, maxDollars)
}

func setMaxCost(s *Settings, v string) (err error) {
	s.MaxCost, err = parseDollars(v)
	if err == nil && s.MaxCost == 0 {
		return fmt.Errorf("%q would allow no request: leave it unset for no limit", v)
	}
	return err
}

func (d document) price(model, n *yaml.Node) (budget.Price, error) {
	const unset = -1
	p := budget.Price{Input: unset, Cached: unset, CacheWrite: unset, Output: unset}
	dollars := func(to *float64, name string) func(*yaml.Node) error {
		return func(n *yaml.Node) error {
			v, err := d.scalar(n, name)
			if err != nil {
				return err
			}
			*to, err = parseDollars(v)
			if err != nil {
				return d.errorf(n, "prices: %s: %s: %v", model.Value, name, err)
			}
			return nil
		}
	}
	err := d.mapping(n, map[string]func(*yaml.Node) error{
		"input": dollars(&p.Input, "input"), "cached": dollars(&p.Cached, "cached"),
		"cache-write": dollars(&p.CacheWrite, "cache-write"), "output": dollars(&p.Output, "output"),
	})
	if err == nil && (p.Input == unset || p.Output == unset) {
		err = d.errorf(model, "prices: %s needs both input and output, in dollars for a million tokens", model.Value)
	}
	if p.Cached == unset {
		p.Cached = p.Input
	}
	if p.CacheWrite == unset {
		p.CacheWrite = p.Input
	}
	return p, err
}

func (d document) roleModel(n *yaml.Node) (roleModel, error) {
	var s Settings
	field := func(name string) func(*yaml.Node) error {
		return func(n *yaml.Node) error {
			v, err := d.scalar(n, name)
			if err != nil {
				return err
			}
			if err := settingNamed(name).apply(&s, v); err != nil {
				return d.errorf(n, "models: %v", err)
			}
			return nil
		}
	}
	err := d.mapping(n, map[string]func(*yaml.Node) error{"model": field("model"), "effort": field("effort")})
	return roleModel{s.Model, s.Effort}, err
}
