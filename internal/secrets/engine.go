package secrets

import (
	"maps"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"
)

// A keyword's value starts within keywordAfter bytes of it. Where the keyword is in the value, its name ends within keywordBefore.
const keywordBefore, keywordAfter = 16, 48

// engine is gitleaks, with its rules in two sets. Those that start with a keyword take
// four fifths of its time, so they are given only the lines around a keyword.
type engine struct {
	rules                 map[string]config.Rule
	anywhere, nearKeyword *detect.Detector
	keywords              []string
}

func newEngine(all config.Config) *engine {
	rest, near := all, all
	rest.Rules = maps.Clone(all.Rules)
	near.Rules = map[string]config.Rule{}
	near.Keywords = map[string]struct{}{}
	for id, r := range all.Rules {
		// Only of gitleaks' own expressions do we know how far they reach.
		if r.Regex == nil || !keywordFirst(r.Regex.String()) || !strings.Contains(config.DefaultConfig, r.Regex.String()) ||
			len(r.Keywords) == 0 || len(r.RequiredRules) > 0 {
			continue
		}
		for _, keyword := range r.Keywords {
			near.Keywords[keyword] = struct{}{}
		}
		near.Rules[id], r.SkipReport = r, true // another rule may still require it
		rest.Rules[id] = r
	}
	return &engine{all.Rules, newDetector(rest), newDetector(near), slices.Collect(maps.Keys(near.Keywords))}
}

// shipped returns one of the default rules, unless the repository's own only shares its id.
func (e *engine) shipped(id string) (config.Rule, bool) {
	r := defaultEngine().rules[id]
	return r, r.Regex != nil && (id != urlRule || e.rules[id].Regex.String() == r.Regex.String())
}

func newDetector(c config.Config) *detect.Detector {
	d := detect.NewDetector(c)
	d.IgnoreGitleaksAllow = true // the change would be excusing itself
	return d
}

// keywordFirst reports whether one of gitleaks' expressions is a keyword, an operator and any value of the right length.
func keywordFirst(expression string) bool {
	return strings.HasPrefix(strings.TrimPrefix(expression, "(?i)"), `[\w.-]{0,50}?`)
}

// matches returns what the rules match in text, not yet judged.
func (e *engine) matches(path, text string) []Leak {
	leaks := run(e.anywhere, path, text)
	v := newView(text, e.aroundKeywords(text))
	return append(leaks, v.restore(run(e.nearKeyword, path, v.text))...)
}

func (e *engine) aroundKeywords(text string) (kept []edit) {
	bytes := []byte(text)
	for i, c := range bytes {
		if 'A' <= c && c <= 'Z' { // strings.ToLower would move the offsets
			bytes[i] = c - 'A' + 'a'
		}
	}
	lower := string(bytes)
	for _, keyword := range e.keywords {
		for at := 0; ; {
			i := strings.Index(lower[at:], keyword)
			if i < 0 {
				break
			}
			kept = append(kept, edit{source: span{max(at+i-keywordBefore, 0), min(at+i+len(keyword)+keywordAfter, len(text))}, keep: true})
			at += i + 1
		}
	}
	slices.SortFunc(kept, func(a, b edit) int { return a.source.start - b.source.start })
	return kept
}

func run(d *detect.Detector, path, text string) (leaks []Leak) {
	if text == "" {
		return nil
	}
	var starts []int
	// Without a last line break, gitleaks holds its allowlists for lines against the whole text.
	//nolint:staticcheck // gitleaks v8 takes no other type
	for _, f := range d.Detect(detect.Fragment{Raw: text + "\n", FilePath: path}) {
		if f.Secret == "" {
			continue // a rule about the file's name alone
		}
		if starts == nil {
			starts = lineStarts(text)
		}
		leaks = append(leaks, place(f, text, starts))
	}
	return leaks
}

// place finds a finding's bytes. Its column is off by one on every line but the first.
func place(f report.Finding, text string, starts []int) Leak {
	from := min(max(starts[min(f.StartLine, len(starts)-1)]+f.StartColumn-2, 0), len(text))
	at := strings.Index(text[from:], f.Match)
	if at < 0 {
		from, at = 0, strings.Index(text, f.Match)
	}
	match := span{from + at, from + at + len(f.Match)}
	start := match.start + strings.LastIndex(f.Match, f.Secret)
	return Leak{Rule: f.RuleID, Value: f.Secret, match: match, secret: span{start, start + len(f.Secret)}}
}
