package delegate

// Kind is what a Task asks for. Every kind but Review asks for an opinion on the claims in its Material.
type Kind int

const (
	// Review asks for findings.
	Review Kind = iota
	// SecondOpinion asks to disprove the claims.
	SecondOpinion
	// Recheck asks whether a finding still holds. Material has it, and what changed since.
	Recheck
	// Dispute asks whether a finding holds against an objection. Material has the finding, and Task.Objection the objection.
	Dispute
)

// Powers are what an opinion may do to a finding. Each takes a quote that is found.
type Powers struct {
	// RefuteByCode takes other code of the head, and RefuteByRule a rule that applies to the finding's file.
	RefuteByCode, RefuteByRule bool
	// Place moves the finding to the lines that cause it, or sets it outside the change.
	Place bool
	// Fix takes code that changed since the finding was last checked.
	Fix bool
}

// kinds has each Kind's name in messages, the name of its prompt's template, and what its answer may do.
var kinds = [...]struct {
	name, template string
	powers         Powers
}{
	Review:        {"review", "review", Powers{}},
	SecondOpinion: {"second opinion", "opinion", Powers{RefuteByCode: true, RefuteByRule: true, Place: true}},
	Recheck:       {"recheck", "recheck", Powers{RefuteByRule: true, Fix: true}},
	Dispute:       {"dispute", "dispute", Powers{RefuteByCode: true, RefuteByRule: true}},
}

// Powers returns what the answer may do.
func (k Kind) Powers() Powers { return kinds[k].powers }

// String names the kind in messages.
func (k Kind) String() string { return kinds[k].name }

// AsksOpinion reports whether the answer is an opinion, in place of findings.
func (k Kind) AsksOpinion() bool { return k != Review }

func (k Kind) template() string { return kinds[k].template }

// kind is the only reader of the fields SecondOpinion and Recheck.
func (t Task) kind() Kind {
	switch {
	case t.Kind != Review || !t.SecondOpinion:
		return t.Kind
	case t.Recheck:
		return Recheck
	default:
		return SecondOpinion
	}
}
