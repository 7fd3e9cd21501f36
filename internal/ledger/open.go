package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// Loss is why a ledger may lack blockers that an earlier run found.
type Loss string

const (
	damaged Loss = "damaged"
	newer   Loss = "newer"
	edited  Loss = "edited"
	full    Loss = "full"
)

func (l Loss) cause() string {
	switch l {
	case newer:
		return "The ledger in our comment was written by a newer version of council-action, so its findings are unknown."
	case edited:
		return "Someone changed or removed the ledger in our comment, so findings may be missing from it."
	case full:
		return "A run had more findings that fail the gate than our comment could hold, so some of them are forgotten."
	default:
		return "The ledger in our comment was cut, damaged or past its limit, so its findings are unknown."
	}
}

// Writer is who last wrote a comment of ours, as GitHub tells.
type Writer int

// The writers.
const (
	UnknownWriter Writer = iota
	Us
	SomeoneElse
)

// Sources are the places where earlier runs left their ledger.
type Sources struct {
	// Comments holds the ledger of each summary comment of ours, oldest first, or "" for one that has none.
	// There are several only after two first runs posted at once.
	Comments []string
	// Unread says why GitHub did not give the comments.
	Unread error
	// LastWriter says who wrote them last. It is asked only if a seal does not settle it.
	LastWriter func() Writer
	// Backup is the copy in cache-dir, and Unposted says that it never reached the comment.
	Backup   string
	Unposted bool
	// scan says that Comments holds the ledger of a scan, from cache-dir.
	scan bool
}

// Prior is what earlier runs left, as a run finds it.
type Prior struct {
	Ledger
	Notices []string

	key      seal.Key
	comments []string
	unread   error
	scan     bool
	// posted is what comments hold, and sealed says that each has our seal.
	posted Ledger
	sealed bool
	// ours is the comment's ledger, whole, if its seal or GitHub says that we wrote it.
	ours *Ledger
}

// Open reads the ledger. It never fails: what cannot be read is in Gaps.
func Open(from Sources, key seal.Key) Prior {
	posted, sealed := roomFor(from.scan).decodeAll(from.Comments, key)
	p := Prior{Ledger: posted, key: key, comments: from.Comments, unread: from.Unread, scan: from.scan, posted: posted, sealed: sealed}
	hasLedger := strings.Join(from.Comments, "") != ""
	writer := UnknownWriter
	if !sealed && len(from.Comments) > 0 && from.LastWriter != nil {
		writer = from.LastWriter()
	}
	if writer == SomeoneElse {
		p.Lost = cmp.Or(p.Lost, edited)
	}
	if sealed {
		p.ours = &posted
	} else if writer == Us {
		whole, _ := decode(from.Comments[0], key)
		p.ours = &whole
	}
	if p.ours == nil {
		p.Ledger = p.unsettled()
	}
	if p.Lost != "" {
		p.Pushes.ByPerson = true // nothing says otherwise
	}
	hasSeal := hasLedger && !strings.Contains(from.Comments[0]+".", "..")
	if hasSeal && !sealed && key.Exists() && p.Lost == "" {
		p.Notices = append(p.Notices, "The ledger in this comment was sealed with another key, or edited. "+
			"Its findings are kept, but it earns no credit, so every file is reviewed again.")
	}
	switch backup, backupSealed := p.read([]string{from.Backup}); {
	case from.Unposted || !hasLedger || p.Lost != "":
		p.Ledger = p.takeIn(backup)
	case backupSealed: // a run that wrote in the same moment may have overwritten it
		p.History = p.History.Join(backup.History)
	}
	return p
}

// read is decodeAll. The backup, and the comments at the run's end, are nearly always what it has decoded already.
func (p Prior) read(texts []string) (_ Ledger, sealed bool) {
	if slices.Equal(texts, p.comments) {
		return p.posted, p.sealed
	}
	return roomFor(p.scan).decodeAll(texts, p.key)
}

// decodeAll makes one ledger of several. The first is the one whose comment stays.
func (r room) decodeAll(texts []string, key seal.Key) (all Ledger, sealed bool) {
	for i, text := range texts {
		l, good := r.decode(text, key)
		if !good {
			l = l.distrusted(key)
		}
		if i == 0 {
			all, sealed = l, good
			continue
		}
		all, sealed = all.takeIn(l), sealed && good
	}
	return all, sealed
}

// takeIn adds what another ledger of the same pull request holds against it. That can only make the gate stricter.
// It joins their histories too.
func (l Ledger) takeIn(other Ledger) Ledger {
	known := worst[string]{}
	for _, f := range l.Findings {
		if f.followed() && f.Proof == nil {
			known.note(f.ID, f.Severity)
		}
	}
	l.Findings = slices.Clone(l.Findings)
	for _, f := range other.Findings {
		if (f.alive() || f.Dormant) && !known.reaches(f.ID, f.Severity) {
			l.Findings = append(l.Findings, f)
		}
	}
	l.History = l.History.Join(other.History)
	l.Head = cmp.Or(l.Head, other.Head)
	l.Lost = cmp.Or(l.Lost, other.Lost)
	l.Limits = union(other.Limits, l.Limits)
	l.Disputes = l.Disputes.With(other.Disputes.lost())
	l.Pushes.ByPerson = l.Pushes.ByPerson || other.Pushes.ByPerson
	return l
}

// union returns the entries of all. A later map beats an earlier one.
func union[M ~map[string]V, V any](all ...M) (joined M) {
	for _, entries := range all {
		if joined == nil && len(entries) > 0 {
			joined = M{}
		}
		maps.Copy(joined, entries)
	}
	return joined
}

// Key is the one that seals this ledger.
func (p Prior) Key() seal.Key { return p.key }

// Gaps says why blockers of earlier runs may be missing.
func (p Prior) Gaps() (gaps []scorecard.Gap) {
	if p.unread != nil {
		gaps = append(gaps, Gap(fmt.Sprintf("GitHub did not give the pull request's comments, so the findings of earlier runs are unknown: %v.", p.unread)))
	}
	if p.Lost != "" {
		gaps = append(gaps, Gap(p.Lost.cause()))
	}
	return gaps
}

// Gap is the gap of a run that does not know all that other runs found.
func Gap(cause string) scorecard.Gap {
	return scorecard.Gap{Class: scorecard.LedgerUnread, Message: scorecard.LedgerUnread.Message(cause), Files: []string{}}
}
