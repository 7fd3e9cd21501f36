package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/council-action/council-action/scorecard"
)

// maxBytes is the size of the largest answer that is read.
const maxBytes = 2 << 20

// Answer is what could be read from a model's final message.
type Answer struct {
	Findings   []scorecard.Finding
	Unreviewed []Unreviewed
	Opinion    *scorecard.Opinion
	// Class and Problem say what is wrong with it. Both are empty if it is valid.
	Class   scorecard.Class
	Problem string
}

// Unreviewed is a file that the model says it did not review.
type Unreviewed struct{ Path, Reason string }

// Read parses and validates a final message. From an invalid list of findings
// it keeps each one that has a target and a claim.
func (s Shape) Read(message string) Answer {
	return s.read(afterThinking(message), func(doc any) error { return validUnreviewed().Validate(doc) })
}

// ReadV1 is Read by the rules that hook records of version 1 were made under. They
// knew nothing of a think block, of `unreviewed` or of `introduced`.
func (s Shape) ReadV1(message string) Answer {
	return s.read(message, func(doc any) error {
		object, _ := doc.(map[string]any)
		if _, has := object["introduced"]; has && s.Opinion {
			return errors.New("additional property 'introduced' not allowed")
		}
		return nil
	})
}

// read applies rule after the schemas that every version shares.
func (s Shape) read(message string, rule func(doc any) error) Answer {
	if len(message) > maxBytes {
		return Answer{Class: scorecard.JSONParseError, Problem: fmt.Sprintf("the answer is over the limit of %d MiB", maxBytes>>20)}
	}
	if strings.TrimSpace(message) == "" {
		return Answer{Class: scorecard.JSONParseError, Problem: "the answer is empty"}
	}
	body := unfence(message)
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if err != nil {
		return Answer{Class: scorecard.JSONParseError, Problem: "the answer is not JSON: " + err.Error()}
	}

	var a Answer
	if err = s.validate(doc); err == nil {
		err = rule(doc)
	}
	if !s.Opinion {
		a.Findings, a.Unreviewed = salvage(body), unreviewed(body)
	} else if err == nil {
		err = json.Unmarshal([]byte(body), &a.Opinion)
	}
	if err != nil {
		a.Class, a.Problem = scorecard.SchemaValidationError, "the answer breaks the schema: "+oneLine(err)
	}
	return a
}

func (s Shape) validate(doc any) error {
	if s.Opinion {
		return validOpinion().Validate(doc)
	}
	if err := validFindings().Validate(doc); err != nil || s.Custom == "" {
		return err
	}
	custom, err := compile(s.Custom)
	if err != nil {
		return err
	}
	return custom.Validate(doc)
}

// afterThinking drops the reasoning that some local models put before their answer.
// A block that is never closed leaves nothing, since a draft in it is no answer.
func afterThinking(message string) string {
	for strings.HasPrefix(strings.TrimSpace(message), "<think>") {
		_, message, _ = strings.Cut(message, "</think>")
	}
	return message
}

var fenced = regexp.MustCompile("(?s)```[A-Za-z]*(.*)```")

// unfence returns the content of a message's code fence, unless it is JSON as it stands.
func unfence(message string) string {
	if json.Valid([]byte(message)) {
		return message
	}
	if m := fenced.FindStringSubmatch(message); m != nil {
		return m[1]
	}
	return message
}

func salvage(body string) []scorecard.Finding {
	// Unmarshal skips a value of the wrong type and fills in the rest, which is what is wanted.
	var answer struct{ Findings []scorecard.Finding }
	_ = json.Unmarshal([]byte(body), &answer)
	if answer.Findings == nil {
		_ = json.Unmarshal([]byte(body), &answer.Findings) // a bare list
	}
	findings := []scorecard.Finding{}
	for _, f := range answer.Findings {
		if f.Target != "" && f.Claim != "" {
			f.Severity = severity(f.Severity)
			findings = append(findings, f)
		}
	}
	return findings
}

func unreviewed(body string) []Unreviewed {
	var answer struct{ Unreviewed []Unreviewed }
	_ = json.Unmarshal([]byte(body), &answer) // as in salvage
	return slices.DeleteFunc(answer.Unreviewed, func(u Unreviewed) bool { return u.Path == "" })
}

func severity(word scorecard.Severity) scorecard.Severity {
	switch s := scorecard.Severity(strings.ToLower(strings.TrimSpace(string(word)))); {
	case slices.Contains(scorecard.Severities(), s):
		return s
	case s == "critical":
		return scorecard.Blocker
	default:
		return scorecard.High
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Mask applies mask to a message. In JSON it masks each string as it reads
// unescaped, so that a credential is recognised and the JSON stays valid.
func Mask(message string, mask func(string) string) string {
	body := unfence(afterThinking(message))
	if !json.Valid([]byte(body)) {
		return mask(message)
	}
	return jsonString.ReplaceAllStringFunc(body, func(literal string) string {
		var value string
		_ = json.Unmarshal([]byte(literal), &value) // the document is valid
		if masked := mask(value); masked != value {
			quoted, _ := json.Marshal(masked)
			return string(quoted)
		}
		return literal
	})
}
