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
	"github.com/zricethezav/gitleaks/v8/detect"
)

// ConfigFile is where a repository keeps its own gitleaks rules.
const ConfigFile = ".gitleaks.toml"

// maxExtends is how many files deep gitleaks follows [extend].
const maxExtends = 2

// Rules is a set of gitleaks rules.
type Rules struct{ detector func() *detect.Detector }

// Default returns the rules that gitleaks ships. They are compiled on first use.
func Default() *Rules { return defaultRules }

var defaultRules = &Rules{sync.OnceValue(func() *detect.Detector {
	d, err := compile(config.DefaultConfig, nil)
	if err != nil {
		panic(err) // the text is a constant
	}
	return d
})}

// Load returns the rules of ConfigFile, or the default ones if read does not find it.
func Load(read func(path string) (string, error)) (*Rules, error) {
	text, err := read(ConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return nil, err
	}
	d, err := compile(text, read)
	if err != nil {
		return nil, err
	}
	return &Rules{func() *detect.Detector { return d }}, nil
}

func compile(text string, read func(string) (string, error)) (d *detect.Detector, err error) {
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
	d = detect.NewDetector(cfg)
	d.IgnoreGitleaksAllow = true // the change would be excusing itself
	return d, nil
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
	if listAllowlists(own); text == config.DefaultConfig {
		narrowPaths(own)
	}

	parent := config.DefaultConfig
	switch {
	case own.Extend.Path != "":
		if depth == maxExtends {
			return nil, fmt.Errorf("[extend] goes more than %d files deep", maxExtends)
		}
		var err error
		if parent, err = read(path.Clean(own.Extend.Path)); err != nil {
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

// narrowPaths keeps gitleaks' own list of noisy paths for the generic rule only. It has names
// such as bootstrap*.js and node_modules, under which a change could add a real token unseen.
func narrowPaths(c *config.ViperConfig) {
	forGeneric := *c.Allowlists[0]
	forGeneric.TargetRules = []string{genericRule}
	c.Allowlists[0].Paths = []string{`^\.gitleaks\.toml$`, `(?i)\.svg$`} // examples, and embedded images
	c.Allowlists = append(c.Allowlists, &forGeneric)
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
