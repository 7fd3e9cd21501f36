package ledger

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/internal/secrets"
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

func values(data []byte) int { return bytes.Count(data, []byte(",")) }

var errDamaged = errors.New("it is cut or damaged")

// Open reads a ledger. It returns a notice if the text costs findings or credit, and never fails.
func Open(text string, key seal.Key) (l Ledger, notice string) {
	if text == "" {
		return Ledger{}, ""
	}
	l, sealed, err := decode(text)
	switch {
	case err != nil:
		return Ledger{}, fmt.Sprintf("The ledger in this comment could not be read, because %v. Earlier findings are forgotten, and every file is reviewed again.", err)
	case sealed(key):
		return l, ""
	case key.Exists() && (len(l.Credit) > 0 || !strings.HasSuffix(text, ".")):
		notice = "The ledger in this comment was edited, or sealed with another key. Its findings are kept, but it earns no credit, so every file is reviewed again."
	}
	l.Credit = nil
	for i, f := range l.Findings {
		l.Findings[i].Unsealed = f.Unsealed || key.Exists()
	}
	return l, notice
}

func decode(text string) (l Ledger, sealed func(seal.Key) bool, err error) {
	format, rest, _ := strings.Cut(text, ".")
	body, mark, _ := strings.Cut(rest, ".")
	if n, _ := strconv.Atoi(format); n > version {
		return l, nil, fmt.Errorf("a newer version wrote it (format %d, and this one reads %d)", n, version)
	} else if n != version {
		return l, nil, errDamaged
	}
	inflating, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(body)))
	if err != nil {
		return l, nil, errDamaged
	}
	data, err := io.ReadAll(io.LimitReader(inflating, maxInflated+1))
	if len(data) > maxInflated {
		return l, nil, fmt.Errorf("it inflates past the limit of %d MiB", maxInflated>>20)
	}
	if err != nil || values(data) > maxValues || json.Unmarshal(data, &l) != nil || !commit.MatchString(l.Head) {
		return Ledger{}, nil, errDamaged
	}
	l.Findings = slices.DeleteFunc(l.Findings, func(f Finding) bool { return !f.valid() })
	for i := range l.Findings {
		l.Findings[i].Waiver, l.Findings[i].Claims = nil, nil
	}
	return l, func(key seal.Key) bool { return key.Sealed(mark, format, body) }, nil
}

var (
	commit  = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?$`)
	id      = regexp.MustCompile(`^[0-9a-f]{12}$`)
	persona = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)
)

// valid holds a finding that anyone may have written to what reaches git, file names and markers.
func (f Finding) valid() bool {
	statuses := []scorecard.Status{scorecard.Open, scorecard.OutsideChange, scorecard.Unverified, scorecard.Refuted, scorecard.Fixed}
	return id.MatchString(f.ID) && (f.FormerID == "" || id.MatchString(f.FormerID)) && len(f.Personas) == 1 && persona.MatchString(f.Personas[0]) &&
		commit.MatchString(f.CheckedAt) && commit.MatchString(f.Since) && commit.MatchString(f.Queued) &&
		f.StartLine >= 0 && f.EndLine >= f.StartLine && f.Lead >= 0 && f.Lead <= len(f.Quote) &&
		slices.Contains(statuses, f.Status) && slices.Contains(scorecard.Severities(), f.Severity)
}

// encode also returns how many times over a limit the text is, which is at most 1 if it fits.
func (l Ledger) encode(key seal.Key) (text string, over float64) {
	data, _ := json.Marshal(l) // strings, numbers and booleans always marshal
	var packed bytes.Buffer
	deflating := zlib.NewWriter(&packed)
	_, _ = deflating.Write(data) // to memory
	_ = deflating.Close()
	format, body := strconv.Itoa(version), base64.RawURLEncoding.EncodeToString(packed.Bytes())
	text = format + "." + body + "." + key.Seal(format, body)
	return text, max(float64(len(text))/maxText, float64(len(data))/maxInflated, float64(values(data))/maxValues)
}

// Text writes the ledger in at most half a comment. What does not fit goes in this order: the credit,
// the findings that do not fail the gate, the long texts of those that do, and last those themselves.
func (l Ledger) Text(key seal.Key, gate scorecard.Gate) string {
	l.Findings = slices.Clone(l.Findings)
	for i, f := range l.Findings {
		l.Findings[i] = f.clipped(roomy)
	}
	text, over := l.encode(key)
	if over <= 1 {
		return text
	}
	l.Credit, l.Replaced = nil, nil
	slices.SortStableFunc(l.Findings, func(a, b Finding) int { return a.expendable(gate) - b.expendable(gate) })
	stopping := len(slices.DeleteFunc(slices.Clone(l.Findings), func(f Finding) bool { return !f.stops(gate) }))
	// shrink drops findings from the end, down to least.
	shrink := func(least int) bool {
		for text, over = l.encode(key); over > 1 && len(l.Findings) > least; text, over = l.encode(key) {
			l.Findings = l.Findings[:max(int(float64(len(l.Findings))/over*0.95), least)]
		}
		return over <= 1
	}
	if shrink(stopping) {
		return text
	}
	for i, f := range l.Findings {
		l.Findings[i] = f.clipped(tight)
	}
	if shrink(stopping) {
		return text
	}
	if l.Overflow = true; !shrink(0) {
		text, _ = Ledger{Head: l.Head, Job: l.Job, Overflow: true}.encode(key) // a forged list of limits
	}
	return text
}

// expendable ranks a finding for when room is short. The highest goes first.
func (f Finding) expendable(gate scorecard.Gate) int {
	rank := slices.Index(scorecard.Severities(), f.Severity)
	switch {
	case f.stops(gate) && !f.Own:
		return rank
	case f.stops(gate): // the next run finds it again
		return 5 + rank
	case f.Status == scorecard.Fixed && gate.Stops(f.Severity): // it may come back
		return 10 + rank
	case f.alive():
		return 20 + rank
	default:
		return 30 + rank
	}
}

// How many bytes of each of a finding's texts are kept.
const roomy, tight = 1500, 200

func (f Finding) clipped(limit int) Finding {
	if needle := f.Needle(); len(f.Evidence) > limit || len(needle) > limit {
		f.Quote, f.Lead = shorten(needle, f.Lead, limit)
	}
	f.Evidence, f.Claim, f.Ask, f.Category = clip(f.Evidence, limit), clip(f.Claim, limit), clip(f.Ask, limit), clip(f.Category, tight)
	if f.Target = ""; len(f.Suggestion) > limit {
		f.Suggestion = ""
	}
	if f.Opinion != nil {
		o := *f.Opinion
		o.Reason, o.Target, o.Evidence = clip(o.Reason, limit), clip(o.Target, limit), clip(o.Evidence, limit)
		f.Opinion = &o
	}
	return f
}

// shorten cuts a quote so that it is still found, and still touches the change. lead is as in Finding.
func shorten(quote string, lead, limit int) (_ string, newLead int) {
	for lead > 0 && len(quote) > limit {
		line, _, _ := strings.Cut(quote[:lead], "\n")
		n := min(len(line)+1, lead)
		quote, lead = quote[n:], lead-n
	}
	end := min(len(quote), limit)
	if mask := strings.LastIndex(quote[:min(len(quote), end+len(secrets.Masked)-1)], secrets.Masked); mask >= 0 {
		end = max(end, mask+len(secrets.Masked)) // half a mask matches nothing
	}
	return strings.ToValidUTF8(quote[:end], ""), lead
}

// clip leaves a clipped text as it is.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len("…")], "") + "…"
}
