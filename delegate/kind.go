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
)

// kinds has each Kind's name in messages, and the name of its prompt's template.
var kinds = [...]struct{ name, template string }{
	Review:        {"review", "review"},
	SecondOpinion: {"second opinion", "opinion"},
	Recheck:       {"recheck", "recheck"},
}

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
