package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/viper"
	"github.com/zricethezav/gitleaks/v8/config"
)

// configFile is where a repository keeps its own gitleaks rules.
const configFile = ".gitleaks.toml"

// maxExtends is how many files deep gitleaks follows [extend].
const maxExtends = 2

// Rules is a set of gitleaks rules.
type Rules struct {
	// Missing is the file that the configuration extends, if it is not there. The default rules stand in for it.
	Missing string

	engine  func() *engine
	ignored map[string][]Ignored
}

// Default returns the rules that gitleaks ships. They are compiled on first use.
func Default() *Rules { return &Rules{engine: defaultEngine} }

var defaultEngine = sync.OnceValue(func() *engine {
	e, err := compile(defaultConfig, nil)
	if err != nil {
		panic(err) // the text is a constant
	}
	return e
})

// Load returns the rules of ConfigFile, or the default ones if read does not find it, with the entries of IgnoreFile.
func Load(read func(path string) (string, error)) (*Rules, error) {
	r := Default()
	text, err := read(IgnoreFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r.ignored = parseIgnored(text)
	text, err = read(configFile)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	e, err := compile(text, func(path string) (string, error) {
		text, err := read(path)
		if errors.Is(err, fs.ErrNotExist) { // another job may copy it in
			r.Missing = path
			return defaultConfig, nil
		}
		return text, err
	})
	if err != nil {
		return nil, err
	}
	r.engine = func() *engine { return e }
	return r, nil
}

func compile(text string, read func(string) (string, error)) (_ *engine, err error) {
	defer func() { // gitleaks panics on a bad regular expression
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	raw, err := resolve(text, read, 0)
	if err != nil {
		return nil, err
	}
	cfg, err := raw.Translate()
	if err != nil {
		return nil, err
	}
	return newEngine(cfg), nil
}

// resolve parses a configuration and folds in the one it extends. Left to
// itself, gitleaks would read that one from the working tree, which belongs to
// the change, and would stop extending after the second configuration in a process.
func resolve(text string, read func(string) (string, error), depth int) (*config.ViperConfig, error) {
	v := viper.New()
	v.SetConfigType("toml")
	if err := v.ReadConfig(strings.NewReader(text)); err != nil {
		return nil, err
	}
	own := &config.ViperConfig{}
	if err := v.Unmarshal(own); err != nil {
		return nil, err
	}
	listAllowlists(own)
	if text == defaultConfig {
		mendDefaults(own)
	}

	parent := defaultConfig
	switch {
	case own.Extend.Path != "":
		if depth == maxExtends {
			return nil, fmt.Errorf("[extend] goes more than %d files deep", maxExtends)
		}
		var err error
		parent, err = read(path.Clean(own.Extend.Path))
		if err != nil {
			return nil, fmt.Errorf("[extend] path %q: %w", own.Extend.Path, err)
		}
	case !own.Extend.UseDefault && len(own.Rules) > 0:
		return own, nil
	} // A file with no rules at all would find nothing, so it extends the default too.
	base, err := resolve(parent, read, depth+1)
	if err != nil {
		return nil, err
	}
	extend(base, own)
	return base, nil
}

// listAllowlists moves each allowlist of the older, single form into the list.
//
//nolint:staticcheck // gitleaks deprecates that form, but users' files still have it
func listAllowlists(c *config.ViperConfig) {
	if c.AllowList != nil {
		c.Allowlists, c.AllowList = append(c.Allowlists, c.AllowList), nil
	}
	for i := range c.Rules {
		if r := &c.Rules[i]; r.AllowList != nil {
			r.Allowlists, r.AllowList = append(r.Allowlists, r.AllowList), nil
		}
	}
}

func extend(base, own *config.ViperConfig) {
	base.Allowlists = append(base.Allowlists, own.Allowlists...)
	index := map[string]int{}
	for i, r := range base.Rules {
		index[r.ID] = i
		base.Rules[i].SkipReport = r.SkipReport || slices.Contains(own.Extend.DisabledRules, r.ID)
	}
	for _, r := range own.Rules {
		i, overrides := index[r.ID]
		if !overrides {
			base.Rules = append(base.Rules, r)
			continue
		}
		b := &base.Rules[i]
		b.Regex, b.Path = cmp.Or(r.Regex, b.Regex), cmp.Or(r.Path, b.Path)
		b.Entropy, b.SecretGroup = cmp.Or(r.Entropy, b.Entropy), cmp.Or(r.SecretGroup, b.SecretGroup)
		b.Keywords, b.Allowlists = append(b.Keywords, r.Keywords...), append(b.Allowlists, r.Allowlists...)
	}
}
