package answer

import (
	"encoding/json"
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
	Findings []scorecard.Finding
	Opinion  *scorecard.Opinion
	// Class and Problem say what is wrong with it. Both are empty if it is valid.
	Class   scorecard.Class
	Problem string
}

// Read parses and validates a final message. From an invalid list of findings
// it keeps each one that has a target and a claim.
func (s Shape) Read(message string) Answer {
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
	if s.Opinion {
		if err = validOpinion().Validate(doc); err == nil {
			err = json.Unmarshal([]byte(body), &a.Opinion)
		}
	} else {
		a.Findings = salvage(body)
		if err = validFindings().Validate(doc); err == nil && s.Custom != "" {
			var custom *jsonschema.Schema
			if custom, err = compile(s.Custom); err == nil {
				err = custom.Validate(doc)
			}
		}
	}
	if err != nil {
		a.Class, a.Problem = scorecard.SchemaValidationError, "the answer breaks the schema: "+oneLine(err)
	}
	return a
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
	body := unfence(message)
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
