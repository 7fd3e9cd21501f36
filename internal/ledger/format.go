package ledger

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// A ledger is written as VERSION.BODY.SEAL, where BODY is its JSON, compressed with zlib, in base64url.
const (
	version = 1
	// maxText is under half of a comment's 65,536 characters.
	maxText     = 32_000
	maxInflated = 4 << 20
	// maxValues keeps a list of a million empty findings from filling the memory.
	maxValues = 200_000
)

// room bounds a ledger by where it is kept.
type room struct{ text, inflated, values int }

var (
	inComment = room{maxText, maxInflated, maxValues}
	// inCache takes about a hundred thousand findings, beside any number of files that a plan allows.
	inCache = room{60 << 20, 512 << 20, 5_000_000}
)

func roomFor(scan bool) room {
	if scan {
		return inCache
	}
	return inComment
}

func values(data []byte) int { return bytes.Count(data, []byte(",")) }

// decode reads a comment's ledger.
func decode(text string, key seal.Key) (l Ledger, sealed bool) { return inComment.decode(text, key) }

// decode reads a ledger. One that cannot be read is empty, but for why it is Lost.
func (r room) decode(text string, key seal.Key) (l Ledger, sealed bool) {
	if text == "" {
		return Ledger{}, false
	}
	format, rest, _ := strings.Cut(text, ".")
	body, rest, _ := strings.Cut(rest, ".")
	mark, addendum, _ := strings.Cut(rest, ".")
	number, _ := strconv.Atoi(format)
	if number > version {
		return Ledger{Lost: newer}, false
	}
	l, err := r.unpack(body)
	if number != version || err != nil {
		return Ledger{Lost: damaged}, false
	}
	if addendum != "" {
		l.History = l.History.Join(readAddendum(addendum))
	}
	return l, key.Sealed(mark, format, body)
}

// distrusted is a ledger that anyone may have written. It keeps only what can make the gate stricter.
func (l Ledger) distrusted(key seal.Key) Ledger {
	l.Credit, l.Reviewed = nil, nil
	l.Findings = slices.Clone(l.Findings)
	for i, f := range l.Findings {
		l.Findings[i].Unsealed = f.Unsealed || key.Exists()
	}
	return l
}

func (r room) inflate(body string) ([]byte, error) {
	inflating, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(body)))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(inflating, int64(r.inflated)+1))
	if len(data) > r.inflated || values(data) > r.values {
		return nil, errors.New("past its limit")
	}
	return data, err
}

func deflate(data []byte) string {
	var packed bytes.Buffer
	deflating := zlib.NewWriter(&packed)
	_, _ = deflating.Write(data) // to memory
	_ = deflating.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func (r room) unpack(body string) (Ledger, error) {
	data, err := r.inflate(body)
	if err != nil {
		return Ledger{}, err
	}
	var stored struct {
		Ledger
		// Overflow is how the first ledgers of this format say that they were full.
		Overflow bool `json:"overflow"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return Ledger{}, err
	}
	l := stored.Ledger
	if !commit.MatchString(l.Head) {
		return Ledger{}, errors.New("no commit")
	}
	l.History = l.History.bounded()
	if stored.Overflow {
		l.Lost = full
	}
	if invalid := func(f Finding) bool { return !f.valid() }; slices.ContainsFunc(l.Findings, invalid) {
		l.Findings, l.Lost = slices.DeleteFunc(l.Findings, invalid), damaged
	}
	for i := range l.Findings {
		f := &l.Findings[i]
		f.Waiver, f.Claims = nil, nil
		f.Disputes, f.Lesson = nil, nil
	}
	return l, nil
}

var (
	commit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?$`)
	id     = regexp.MustCompile(`^[0-9a-f]{12}$`)
)

// valid holds a finding that anyone may have written to what reaches git, file names and markers.
func (f Finding) valid() bool {
	statuses := []scorecard.Status{scorecard.Open, scorecard.OutsideChange, scorecard.Unverified, scorecard.Refuted, scorecard.Fixed}
	return id.MatchString(f.ID) && (f.FormerID == "" || id.MatchString(f.FormerID)) && len(f.Personas) == 1 && scorecard.ValidPersona(f.Personas[0]) &&
		commit.MatchString(f.CheckedAt) && commit.MatchString(f.Since) && commit.MatchString(f.Queued) &&
		f.StartLine >= 0 && f.EndLine >= f.StartLine && f.Lead >= 0 && f.Lead <= len(f.Quote) &&
		slices.Contains(statuses, f.Status) && slices.Contains(scorecard.Severities(), f.Severity)
}

// encode writes a comment's ledger.
func (l Ledger) encode(key seal.Key) (text string, over float64) { return inComment.encode(l, key) }

// encode also returns how many times over a limit the text is, which is at most 1 if it fits.
func (r room) encode(l Ledger, key seal.Key) (text string, over float64) {
	data, _ := json.Marshal(l) // strings, numbers and booleans always marshal
	format, body := strconv.Itoa(version), deflate(data)
	text = format + "." + body + "." + key.Seal(format, body)
	return text, max(float64(len(text))/float64(r.text), float64(len(data))/float64(r.inflated), float64(values(data))/float64(r.values))
}
