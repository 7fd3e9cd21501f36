package ledger

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/council-action/council-action/internal/secrets/seal"
)

// A run that cannot seal a ledger again leaves its body and seal as they are. What it adds to
// the history follows them, packed like the body: VERSION.BODY.SEAL.ADDENDUM. Nothing of the gate's rests on it.

// spareText is the room that a full ledger leaves for the runs which only add to its history.
const spareText = 800

// readAddendum returns no history for one that is damaged.
func readAddendum(addendum string) (h History) {
	data, err := inComment.inflate(addendum)
	if err != nil || json.Unmarshal(data, &h) != nil {
		return History{}
	}
	return h.bounded()
}

// keepText returns a ledger that says all that text does, with the history h. Without room, or if it cannot be read, that is text itself.
func (r Record) keepText(text string, h History) Next {
	return Next{Text: withHistory(text, h, r.Prior.key), History: h}
}

func withHistory(text string, h History, key seal.Key) string {
	parts := strings.SplitN(text, ".", 4)
	if len(parts) < 3 {
		return text
	}
	body := strings.Join(parts[:3], ".")
	l, sealed := decode(body, key)
	if l.unreadable() != nil || h.IsZero() {
		return text
	}
	if sealed {
		whole := l
		whole.History = h
		if again, over := whole.encode(key); over <= 1 {
			return again
		}
	}
	data, _ := json.Marshal(h.beyond(l.History)) // strings, numbers and booleans always marshal
	if longer := body + "." + deflate(data); len(longer) <= maxText {
		return longer
	}
	return text
}

func (l Ledger) unreadable() error {
	switch {
	case l.Lost == newer:
		return errors.New("a newer version of council-action wrote its ledger")
	case l.Lost == damaged && l.Head == "" && l.History.IsZero():
		return errors.New("its ledger is cut or damaged")
	default:
		return nil
	}
}

// ReadHistory returns the history in a ledger, without checking its seal.
// A ledger that has none does not say which findings were waived, so its blockers are not counted.
func ReadHistory(text string) (History, error) {
	l, _ := decode(text, seal.Key{})
	return l.History, l.unreadable()
}
