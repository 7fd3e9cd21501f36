package annotate

import (
	"encoding/json"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Code scanning knows an alert by its rule and fingerprint. Severity, persona and
// category can all differ between two reviews of one line, so there is one rule.
const sarifRule = "council/finding"

// maxSARIFResults is code scanning's limit for a run.
const maxSARIFResults = 25_000

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string            `json:"name"`
			Version string            `json:"version"`
			Rules   []sarifDescriptor `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Automation  sarifID           `json:"automationDetails"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifID struct {
	ID string `json:"id"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifDescriptor struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Descriptor sarifID   `json:"descriptor"`
	Level      string    `json:"level"`
	Message    sarifText `json:"message"`
}

type sarifResult struct {
	Rule         string           `json:"ruleId"`
	Level        string           `json:"level"`
	Message      sarifText        `json:"message"`
	Locations    [1]sarifLocation `json:"locations"`
	Fingerprints struct {
		Line string `json:"primaryLocationLineHash"`
	} `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
			EndLine   int `json:"endLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF writes the open findings as SARIF 2.1.0, with the gaps and notices as notifications.
// name is the upload's category, and version is ours.
func SARIF(r *scorecard.Report, name, version string) []byte {
	run := sarifRun{Automation: sarifID{name + "/"}, Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "council-action"
	driver.Version = version
	driver.Rules = []sarifDescriptor{{
		ID: sarifRule, Name: "CouncilFinding",
		Short: sarifText{"Review finding"},
		Full:  sarifText{"A reviewer persona reported a problem, and its quote of the code was verified."},
		Help:  sarifText{"The message gives the claim and the fix. To dismiss a false alarm in later runs too, list its id under waivers in the policy."},
	}}

	invocation := sarifInvocation{Successful: true, Notifications: []sarifNotification{}}
	for _, g := range groupGaps(r) {
		n := sarifNotification{Descriptor: sarifID{string(g.Class)}, Level: "note", Message: sarifMessage(string(g.Class) +
			labelled(" for ", strings.Join(g.Personas, ", ")) + labelled(" in ", some(g.Files, 50, strings.TrimSpace)) + ". " + g.Causes[0] + " " + g.Remedy)}
		if !g.Recovered {
			n.Level, invocation.Successful = "error", false
		}
		invocation.Notifications = append(invocation.Notifications, n)
	}
	for _, notice := range r.Notices {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{sarifID{"notice"}, "note", sarifMessage(notice)})
	}
	run.Invocations = []sarifInvocation{invocation}

	open := r.Standing() // an upload closes the alert of each finding that it lacks
	for _, f := range open[:min(len(open), maxSARIFResults)] {
		run.Results = append(run.Results, newSARIFResult(f))
	}
	data, _ := json.MarshalIndent(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}, "", "  ") // plain structs
	return append(data, '\n')
}

func newSARIFResult(f scorecard.Checked) sarifResult {
	result := sarifResult{
		Rule:    sarifRule,
		Level:   map[Level]string{Failure: "error", Warning: "warning", notice: "note"}[level(f.Severity)],
		Message: sarifText{sarifEscaper.Replace(strings.Join(paragraphs(f, 2000), "\n") + "\n(" + line(label(f), 100) + ", id " + f.ID + ")")},
	}
	result.Fingerprints.Line = f.ID + ":1"
	place := &result.Locations[0].Physical
	place.Artifact.URI = escapePath(f.Path)
	place.Region.StartLine = f.StartLine
	place.Region.EndLine = f.EndLine
	return result
}

// Even in SARIF's plain text, brackets make a link and braces a placeholder.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(s string) sarifText { return sarifText{sarifEscaper.Replace(line(s, 30_000))} }

func labelled(label, s string) string {
	if s == "" {
		return ""
	}
	return label + s
}
