package policy

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/codex/relay"
	"github.com/council-action/council-action/scorecard"
)

// DefaultPath is where a repository keeps its policy.
const DefaultPath = ".github/council.yml"

// Settings are the values in force for a run.
type Settings struct {
	BaseURL, Model, Effort          string
	KeyHeader                       string
	Config                          string
	Personas                        []string
	FailOn                          scorecard.Severity
	FailOnGap                       bool
	Exclude, Paths                  Globs
	Base, Head                      string
	PullRequest                     int
	Question                        string
	Timeout, Concurrency, MaxTokens int
	SecondOpinion, InlineComments   bool
	Name, OutDir, CacheDir, Collect string
	Workflow                        string
	// Shard counts from 1 up to Shards. Both are 0 for a whole run.
	Shard, Shards      int
	Intent, Guidelines bool
	// ContextWindow is in tokens, and MaxCost in dollars. Each is 0 if there is no limit.
	ContextWindow int
	MaxCost       float64
	Prices        budget.Prices
	Extends       Parent
	// WaiveBy holds roles in lower case, @login and @org/team. It is empty if the policy does not say.
	WaiveBy []string
	// SelfWaive is nil if the policy does not say. An author then needs maintain or admin, unless WaiveBy names their login.
	SelfWaive *bool
	// SkipAuthors holds logins, without an @.
	SkipAuthors []string
	// RuleFiles matches more files of guidelines.
	RuleFiles Globs

	models map[string]roleModel
}

// Setting is one name that serves as input, as flag and, if InPolicy, as policy key.
type Setting struct {
	Name, Default string
	// Usage names its value in backquotes, as flags do.
	Usage    string
	InPolicy bool
	Choices  []string
	List     bool
	set      func(*Settings, string) error
}

const keyFailOnGap = "fail-on-gap"

var booleans = []string{"true", "false"}

// minContextWindow holds our fixed prompt, of about 6,000 tokens, and some diff.
const minContextWindow = 8000

// All lists every input but the credentials, which are never flags or policy keys.
var All = []Setting{
	{Name: "base-url", Usage: "`URL` of a Responses API other than OpenAI's", set: setBaseURL},
	{Name: "key-header", Usage: "`name` of the header in which the provider wants the key, if not Authorization", set: setKeyHeader},
	{Name: "model", InPolicy: true, Usage: "`name` of the model, if not Codex's default", set: word(func(s *Settings) *string { return &s.Model })},
	{
		Name: "effort", InPolicy: true, Usage: "reasoning `level`, if not Codex's default",
		Choices: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"},
		set:     word(func(s *Settings) *string { return &s.Effort }),
	},
	{Name: "config", Default: DefaultPath, Usage: "policy `file` on disk, in place of the default branch's", set: word(func(s *Settings) *string { return &s.Config })},
	{Name: "extends", InPolicy: true, Usage: "`owner/repo/path@ref` of a policy that the repository's builds on", set: setExtends},
	{
		Name: "personas", InPolicy: true, List: true, Usage: "`names` of the only personas to use",
		set: func(s *Settings, v string) error { s.Personas = splitList(v); return nil },
	},
	{
		Name: "fail-on", InPolicy: true, Default: "blocker", Usage: "lowest `severity` that fails the gate",
		Choices: []string{"blocker", "high", "medium", "low", "nit", "never"},
		set:     func(s *Settings, v string) error { s.FailOn = scorecard.Severity(v); return nil },
	},
	boolean(keyFailOnGap, "true", "let a coverage gap fail the gate; if unset, it does unless fail-on is never", func(s *Settings) *bool { return &s.FailOnGap }),
	{Name: "exclude", InPolicy: true, List: true, Usage: "`globs` of files to leave out", set: globs(func(s *Settings) *Globs { return &s.Exclude })},
	{Name: "paths", List: true, Usage: "`globs` of the only files to review", set: globs(func(s *Settings) *Globs { return &s.Paths })},
	{Name: "base", Usage: "`ref` to compare with, from its merge base with the head", set: word(func(s *Settings) *string { return &s.Base })},
	{Name: "head", Usage: "`ref` to review, in place of the working tree", set: word(func(s *Settings) *string { return &s.Head })},
	{Name: "pull-request", Usage: "`number` of the pull request to review", set: number(1, math.MaxInt32, func(s *Settings) *int { return &s.PullRequest })},
	{Name: "question", Usage: "extra `text` for every persona to answer", set: setQuestion},
	{Name: "timeout", InPolicy: true, Default: "600", Usage: "`seconds` that one delegation may take", set: number(1, 86400, func(s *Settings) *int { return &s.Timeout })},
	{Name: "concurrency", InPolicy: true, Default: "8", Usage: "`number` of delegations at once", set: number(1, 256, func(s *Settings) *int { return &s.Concurrency })},
	{
		Name: "max-tokens", InPolicy: true, Default: "2000000", Usage: "`number` of tokens past which no request starts",
		set: number(1, math.MaxInt32, func(s *Settings) *int { return &s.MaxTokens }),
	},
	{Name: "max-cost", InPolicy: true, Usage: "`dollars` past which no request starts, by the policy's prices", set: setMaxCost},
	{
		Name: "context-window", InPolicy: true, Usage: "`number` of tokens that the model can hold",
		set: number(minContextWindow, math.MaxInt32, func(s *Settings) *int { return &s.ContextWindow }),
	},
	boolean("intent", "true", "tell the code reviewer what the change says that it is for", func(s *Settings) *bool { return &s.Intent }),
	boolean("guidelines", "true", "give the personas the default branch's REVIEW.md, and other reviewers' rule files", func(s *Settings) *bool { return &s.Guidelines }),
	boolean("second-opinion", "true", "have a fresh delegation try to disprove what would fail the gate", func(s *Settings) *bool { return &s.SecondOpinion }),
	boolean("inline-comments", "false", "post findings as review comments too", func(s *Settings) *bool { return &s.InlineComments }),
	{Name: "name", Default: "Council", Usage: "`title` of the check and the summary", set: setName},
	{Name: "workflow", Default: "council.yml", Usage: "`file` of the review's workflow, for a command to run again", set: word(func(s *Settings) *string { return &s.Workflow })},
	{Name: "out-dir", Default: ".council", Usage: "`folder` that gets one folder per run", set: word(func(s *Settings) *string { return &s.OutDir })},
	{Name: "cache-dir", Usage: "`folder` of responses to reuse, or none", set: word(func(s *Settings) *string { return &s.CacheDir })},
	{Name: "shard", Usage: "run only share `i/n` of the plan, and save its responses", set: setShard},
	{Name: "collect", Usage: "`folder` of the shards' output to build the report from", set: word(func(s *Settings) *string { return &s.Collect })},
}

// PolicyOnly lists the settings that no input or flag can give.
var PolicyOnly = []Setting{
	{Name: "waive-by", InPolicy: true, List: true, set: setWaiveBy},
	{Name: "self-waive", InPolicy: true, Choices: booleans, set: setSelfWaive},
	{Name: "skip-authors", InPolicy: true, List: true, set: setSkipAuthors},
	{Name: "rule-files", InPolicy: true, List: true, set: globs(func(s *Settings) *Globs { return &s.RuleFiles })},
}

var everySetting = slices.Concat(All, PolicyOnly)

func settingNamed(name string) Setting {
	return everySetting[slices.IndexFunc(everySetting, func(s Setting) bool { return s.Name == name })]
}

// Boolean reports whether the setting is true or false.
func (s Setting) Boolean() bool { return slices.Equal(s.Choices, booleans) }

// defaultUnder returns the default for a gate that fails on failOn. A review that no finding can fail is advice, which an outage should not fail either.
func (s Setting) defaultUnder(failOn scorecard.Severity) string {
	if s.Name == keyFailOnGap && failOn == scorecard.Never {
		return "false"
	}
	return s.Default
}

func (s Setting) apply(to *Settings, value string) error {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil
	}
	if s.Choices != nil {
		if !slices.Contains(s.Choices, strings.ToLower(value)) {
			return fmt.Errorf("%s: %q is not one of %s", s.Name, value, strings.Join(s.Choices, ", "))
		}
		value = strings.ToLower(value)
	}
	if err := s.set(to, value); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// Values holds settings by name, as they were written. An empty value is unset.
type Values map[string]string

// Narrows reports whether the values pick the files or the commits to review.
func (v Values) Narrows() bool { return v["paths"]+v["base"]+v["head"] != "" }

// Resolve lays each of layers over the defaults, in order.
func Resolve(layers ...Values) (Settings, error) {
	var s Settings
	for _, setting := range everySetting {
		defaults := Values{setting.Name: setting.defaultUnder(s.FailOn)} // All lists fail-on before what depends on it
		for _, layer := range append([]Values{defaults}, layers...) {
			if err := setting.apply(&s, layer[setting.Name]); err != nil {
				return s, err
			}
		}
	}
	if s.Shards > 0 && s.Collect != "" {
		return s, errors.New("shard and collect are both set: give shard to the matrix jobs, and collect to the job after them")
	}
	return s, nil
}

func word(field func(*Settings) *string) func(*Settings, string) error {
	return func(s *Settings, v string) error {
		if strings.Contains(v, "\n") {
			return fmt.Errorf("%q must be one line", v)
		}
		*field(s) = v
		return nil
	}
}

func boolean(name, def, usage string, field func(*Settings) *bool) Setting {
	return Setting{Name: name, Default: def, Usage: usage, InPolicy: true, Choices: booleans, set: func(s *Settings, v string) error {
		*field(s) = v == "true"
		return nil
	}}
}

func number(least, most int, field func(*Settings) *int) func(*Settings, string) error {
	return func(s *Settings, v string) error {
		n, err := strconv.Atoi(strings.ReplaceAll(v, "_", ""))
		if err != nil || n < least || n > most {
			return fmt.Errorf("%q is not a whole number from %d to %d, in plain digits", v, least, most)
		}
		*field(s) = n
		return nil
	}
}

func globs(field func(*Settings) *Globs) func(*Settings, string) error {
	return func(s *Settings, v string) (err error) {
		*field(s), err = parseGlobs(v)
		return err
	}
}

func setBaseURL(s *Settings, v string) error {
	u, err := url.Parse(v)
	if err == nil && u.User != nil {
		return errors.New("it holds a user or password: pass the key as openai-api-key or OPENAI_API_KEY")
	}
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%q is not an http or https URL, such as http://localhost:11434/v1", v)
	}
	s.BaseURL = v
	return nil
}

func setKeyHeader(s *Settings, v string) error {
	s.KeyHeader = v
	return relay.CheckKeyHeader(v)
}

const maxQuestion = 64 << 10

func setQuestion(s *Settings, v string) error {
	if len(v) > maxQuestion {
		return fmt.Errorf("it is over the limit of %d KiB", maxQuestion>>10)
	}
	s.Question = v
	return nil
}

func setName(s *Settings, v string) error {
	if len(v) > 100 || strings.ContainsAny(v, "\r\n") {
		return fmt.Errorf("%q must be one line of at most 100 bytes", v)
	}
	s.Name = v
	return nil
}

var shardForm = regexp.MustCompile(`^(\d{1,3}) */ *(\d{1,3})$`)

func setShard(s *Settings, v string) error {
	if m := shardForm.FindStringSubmatch(v); m != nil {
		s.Shard, _ = strconv.Atoi(m[1])
		s.Shards, _ = strconv.Atoi(m[2])
	}
	if s.Shard < 1 || s.Shard > s.Shards {
		return fmt.Errorf("%q is not i/n with i from 1 to n, such as 2/8", v)
	}
	return nil
}

// loosens reports whether s could pass a change that policy would stop.
func (s Settings) loosens(policy Settings) bool {
	gate, policyGate := scorecard.Gate{FailOn: s.FailOn}, scorecard.Gate{FailOn: policy.FailOn}
	lacks := func(list, wanted []string) bool {
		return slices.ContainsFunc(wanted, func(item string) bool { return !slices.Contains(list, item) })
	}
	return slices.ContainsFunc(scorecard.Severities(), func(v scorecard.Severity) bool { return policyGate.Stops(v) && !gate.Stops(v) }) ||
		s.Question != "" || // it can tell a persona what to overlook
		policy.FailOnGap && !s.FailOnGap ||
		s.SecondOpinion && !policy.SecondOpinion ||
		policy.Model != "" && s.Model != policy.Model ||
		policy.Effort != "" && s.Effort != policy.Effort ||
		s.Intent != policy.Intent || s.Guidelines != policy.Guidelines || // either can inform a persona, or reassure it
		policy.ContextWindow > 0 && s.ContextWindow > policy.ContextWindow || // the server would cut the prompt
		!s.FailOnGap && s.stopsSooner(policy) || // what no longer fits is a gap
		lacks(policy.Exclude, s.Exclude) ||
		lacks(s.Personas, policy.Personas)
}

// stopsSooner leaves out timeout and max-tokens: workflows that lower those rely on keeping their check's name.
func (s Settings) stopsSooner(than Settings) bool {
	return tighter(s.MaxCost, than.MaxCost) || tighter(s.ContextWindow, than.ContextWindow)
}

// tighter compares two limits, of which 0 is none.
func tighter[T int | float64](limit, than T) bool { return limit > 0 && (than == 0 || limit < than) }

// Gate returns the rules for the verdict.
func (s Settings) Gate() scorecard.Gate {
	return scorecard.Gate{FailOn: s.FailOn, FailOnGap: s.FailOnGap}
}

// Excludes reports whether a file is left out of the review.
func (s Settings) Excludes(file string) bool {
	return s.Exclude.Match(file) || len(s.Paths) > 0 && !s.Paths.Match(file)
}

// Reuses reports whether earlier work may stand in for a delegation.
func (s Settings) Reuses() bool { return !strings.EqualFold(s.CacheDir, "none") }
