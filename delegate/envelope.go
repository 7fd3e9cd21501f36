// Package delegate owns the delegation envelope: a request goes in, Codex runs
// in a read-only sandbox, and a response comes out. A delegation that fails is
// a response with a classified entry, never an error.
package delegate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const (
	readOnly        = "read-only"
	defaultTimeout  = 60
	maxTimeout      = 24 * 60 * 60
	maxRequestBytes = 512 << 10
)

// Request asks one persona one question about some code.
type Request struct {
	Persona string `json:"persona"`
	// Target is "path", "path:line" or "path:line-line".
	Target       string   `json:"target"`
	Question     string   `json:"question"`
	ContextFiles []string `json:"context_files"`
	// Sandbox is "read-only" if empty. Any other is refused.
	Sandbox string `json:"sandbox"`
	// TimeoutSeconds is 60 if 0.
	TimeoutSeconds int `json:"timeout_seconds"`
}

// ReadRequest reads and validates one request in JSON.
func ReadRequest(r io.Reader) (Request, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxRequestBytes+1))
	if err != nil {
		return Request{}, err
	}
	if len(data) > maxRequestBytes {
		return Request{}, fmt.Errorf("it is over the limit of %d KiB", maxRequestBytes>>10)
	}
	req := Request{TimeoutSeconds: defaultTimeout}
	content := text.Decode(data)
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.DisallowUnknownFields()
	var wrongType *json.UnmarshalTypeError
	var syntax *json.SyntaxError
	switch err := decoder.Decode(&req); {
	case errors.Is(err, io.EOF):
		return Request{}, errors.New("it is empty")
	case errors.As(err, &wrongType):
		wanted := map[reflect.Kind]string{reflect.Struct: "an object", reflect.Slice: "a list", reflect.String: "a string", reflect.Int: "a whole number in plain digits"}
		return Request{}, fmt.Errorf("%s is a JSON %s, and must be %s", cmp.Or(wrongType.Field, "it"), wrongType.Value, wanted[wrongType.Type.Kind()])
	case errors.As(err, &syntax):
		return Request{}, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(content[:min(int(syntax.Offset), len(content))], "\n"), err)
	case err != nil:
		return Request{}, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Request{}, errors.New("more follows the JSON object")
	}
	return req, req.validate()
}

func (r Request) validate() error {
	for _, field := range [][2]string{{"persona", r.Persona}, {"target", r.Target}, {"question", r.Question}} {
		if strings.TrimSpace(field[1]) == "" {
			return fmt.Errorf("%s is missing", field[0])
		}
	}
	for _, path := range append([]string{scorecard.ParseTarget(r.Target).Path}, r.ContextFiles...) {
		if !filepath.IsLocal(path) {
			return fmt.Errorf("%q is not a path relative to the repository's root", path)
		}
	}
	if !slices.Contains([]string{"", readOnly, "workspace-write", "danger-full-access"}, r.Sandbox) {
		return fmt.Errorf("sandbox is %q, and must be %q", r.Sandbox, readOnly)
	}
	if r.TimeoutSeconds < 1 || r.TimeoutSeconds > maxTimeout {
		return fmt.Errorf("timeout_seconds is %d, and must be from 1 to %d", r.TimeoutSeconds, maxTimeout)
	}
	return nil
}

func (r Request) withDefaults() Request {
	r.ContextFiles = append([]string{}, r.ContextFiles...)
	r.Sandbox, r.TimeoutSeconds = cmp.Or(r.Sandbox, readOnly), cmp.Or(r.TimeoutSeconds, defaultTimeout)
	return r
}

// ID is the digest of the request's RFC 8785 form, with defaults filled in.
func (r Request) ID() string {
	raw, _ := json.Marshal(r.withDefaults()) // strings and a small number always marshal
	return text.JSONDigest(raw)
}

// Status says whether a response holds an answer.
type Status string

// An OK response can still have failures, beside the findings that were kept.
const (
	OK     Status = "ok"
	Failed Status = "failed"
)

// Response is the result of one delegation.
type Response struct {
	DelegationID string `json:"delegation_id"`
	Persona      string `json:"persona"`
	Status       Status `json:"status"`
	// Findings are the final answer's, and those of earlier answers whose quotes were found and
	// which it does not repeat. It is nil if Status is Failed.
	Findings []scorecard.Finding `json:"findings,omitzero"`
	Failures []scorecard.Failure `json:"delegation_failed,omitempty"`
	Metadata Metadata            `json:"metadata"`
}

// Covered reports whether the delegation lost no coverage.
func (r Response) Covered() bool {
	return r.Status == OK && !slices.ContainsFunc(r.Failures, func(f scorecard.Failure) bool { return !f.Recovered })
}

// Metadata says what ran, and the tokens that the provider reported, also if the delegation failed.
type Metadata struct {
	CodexVersion string `json:"codex_version"`
	Model        string `json:"model"`
	DurationMS   int64  `json:"duration_ms"`
	TokensIn     int    `json:"tokens_in"`
	TokensOut    int    `json:"tokens_out"`
	Sandbox      string `json:"sandbox"`
	// TokensCached is the part of TokensIn that the provider had seen before.
	TokensCached int `json:"tokens_cached"`
	// TokensCacheWrite is the part of TokensIn that the provider wrote to its cache.
	TokensCacheWrite int `json:"tokens_cache_write,omitempty"`
}

// Spent returns the tokens of all the delegation's requests.
func (m Metadata) Spent() Spent {
	return Spent{Model: m.Model, In: m.TokensIn, Cached: m.TokensCached, CacheWrite: m.TokensCacheWrite, Out: m.TokensOut}
}
