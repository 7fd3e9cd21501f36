package ledger

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

func TestWhatARunMakesOfALedger(t *testing.T) {
	good := written(sample(), key)
	shortened := sample()
	shortened.Findings = shortened.Findings[1:]
	forged := written(shortened, seal.Key{})
	for name, c := range map[string]struct {
		text     string
		edited   bool
		lost     Loss
		findings int
		credit   bool
	}{
		"whole":                       {text: good, findings: 2, credit: true},
		"whole, below an edited text": {text: good, edited: true, findings: 2, credit: true},
		"never there":                 {text: ""},
		"removed":                     {text: "", edited: true, lost: edited},
		"rewritten":                   {text: forged + good[strings.LastIndex(good, ".")+1:], edited: true, lost: edited, findings: 1},
		"of a run with no key":        {text: forged, findings: 1},
		"of another key":              {text: written(sample(), seal.NewKey("another key, long enough").For("acme/shop#12 Council")), findings: 2},
		"of another request":          {text: written(sample(), seal.NewKey("a key that is long enough").For("acme/shop#13 Council")), findings: 2},
		"cut in its body":             {text: good[:len(good)/2], lost: damaged},
		"from a newer version":        {text: "2" + good[1:], lost: newer},
		"inflating":                   {text: packed(`{"head":"` + strings.Repeat(" ", 5<<20) + `"}`), lost: damaged},
		"a million findings":          {text: packed(`{"findings":[` + strings.Repeat("{},", 1<<20) + `{}]}`), lost: damaged},
		"not JSON":                    {text: packed("no"), lost: damaged},
		"an option for a commit":      {text: packed(`{"head":"--upload-pack=x"}`), lost: damaged},
		"a path for a persona":        {text: packed(`{"findings":[{"id":"0123456789ab","status":"open","severity":"low","personas":["../x"]}]}`), lost: damaged},
		"full, as first released":     {text: packed(`{"overflow":true}`), lost: full},
		"prose":                       {text: "damaged", lost: damaged},
	} {
		p := Open(Sources{Comments: []string{c.text}, LastWriter: func() Writer { return map[bool]Writer{true: SomeoneElse, false: Us}[c.edited] }}, key)
		if p.Lost != c.lost || len(p.Findings) != c.findings || (p.Credit != nil) != c.credit || (len(p.Gaps()) > 0) != (c.lost != "") {
			t.Errorf("%s: lost %q, %d findings, credit %v, gaps %v", name, p.Lost, len(p.Findings), p.Credit, p.Gaps())
		}
	}
}

func TestTheBackupCountsOnlyWhereTheCommentCannotSpeak(t *testing.T) {
	fixed := finding(1, scorecard.Blocker)
	fixed.Status = scorecard.Fixed
	posted := written(Ledger{Findings: []Finding{fixed}}, key)
	backup := written(Ledger{Credit: NewCredit(files, both, key), Findings: []Finding{finding(1, scorecard.Blocker), finding(2, scorecard.Blocker)}}, key)
	for name, c := range map[string]struct {
		from Sources
		want string
	}{
		"it was posted":           {Sources{Comments: []string{posted}}, "blocker fixed a.ts:2"},
		"it was refused":          {Sources{Comments: []string{posted}, Unposted: true}, "blocker fixed a.ts:2; blocker open a.ts:3"},
		"the comment was deleted": {Sources{}, "blocker open a.ts:2; blocker open a.ts:3"},
		"the comment is damaged":  {Sources{Comments: []string{"damaged"}}, "blocker open a.ts:2; blocker open a.ts:3"},
	} {
		c.from.Backup = backup
		if p := Open(c.from, key); describe(p.Findings) != c.want || p.Credit != nil {
			t.Errorf("%s: %s, with the credit %v", name, describe(p.Findings), p.Credit)
		}
	}
}
