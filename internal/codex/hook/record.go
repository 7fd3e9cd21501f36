package hook

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/council-action/council-action/internal/text"
)

const recordVersion = 2

// The most that a record holds of each text.
const (
	maxCommand = 16 << 10
	maxAnswer  = 256 << 10
	maxLookups = 500
)

// record is one line of decisions.jsonl.
type record struct {
	Version    int             `json:"version"`
	Delegation string          `json:"delegation_id"`
	Input      json.RawMessage `json:"input"`
	Digest     string          `json:"input_digest"`
	Verdict    verdict         `json:"verdict"`
}

func newRecord(delegation string, in input, v verdict) json.RawMessage {
	if len(in.Command) > maxCommand || len(in.Answer) > maxAnswer || len(in.Misquotes) > maxLookups {
		in.Command, in.Answer = text.Clip(in.Command, maxCommand), text.Clip(in.Answer, maxAnswer)
		in.Misquotes, in.Truncated = in.Misquotes[:min(len(in.Misquotes), maxLookups)], true
		v.Command = text.Clip(v.Command, maxCommand)
	}
	// Strings, numbers and booleans always marshal.
	raw, _ := json.Marshal(in)
	line, _ := json.Marshal(record{recordVersion, delegation, raw, text.JSONDigest(raw), v})
	return line
}

// ErrMismatch marks a record that is readable, and wrong.
var ErrMismatch = errors.New("it does not replay")

// Replay makes a record's decision again, by the rules of its version.
// An error other than ErrMismatch means that it could not.
func Replay(line []byte) error {
	var r record
	var in input
	if err := json.Unmarshal(line, &r); err != nil {
		return fmt.Errorf("it is not a record: %w", err)
	}
	rules, known := rulesOf[r.Version]
	if !known {
		return fmt.Errorf("it has format %d, and this version replays formats 1 to %d", r.Version, recordVersion)
	}
	if err := json.Unmarshal(r.Input, &in); err != nil {
		return fmt.Errorf("its input is unreadable: %w", err)
	}
	if text.JSONDigest(r.Input) != r.Digest {
		return fmt.Errorf("%w: the input is not the one that was digested", ErrMismatch)
	}
	if in.Truncated {
		return errors.New("its input was too large to record whole")
	}
	v := rules.decide(in)
	v.Reason = r.Verdict.Reason // the wording is partly a library's, and may differ
	if v != r.Verdict {
		return fmt.Errorf("%w: the record says %+v, and the input gives %+v", ErrMismatch, r.Verdict, v)
	}
	return nil
}
