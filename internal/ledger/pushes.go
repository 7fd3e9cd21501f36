package ledger

// Pushes is what `skip-authors` needs to know of who pushed to a pull request.
type Pushes struct {
	// BotHead is the last head that a listed bot's own push brought.
	BotHead string `json:"bot_head,omitempty"`
	// ByPerson says that someone else has pushed, or may have. A bot's rebase keeps their work, so it stays set.
	ByPerson bool `json:"by_person,omitempty"`
}

// Push is the opening of a pull request, or a push to it. The zero Push is any other event.
type Push struct {
	// Before is empty if it is not known.
	Before, Head string
	ByBot        bool
}

// After returns the record with one more event.
func (p Pushes) After(push Push) Pushes {
	missedOne := p.BotHead != "" && push.Before != "" && p.BotHead != push.Before && p.BotHead != push.Head
	switch {
	case push.Head == "":
	case !push.ByBot, missedOne:
		p.ByPerson = true
	default:
		p.BotHead = push.Head
	}
	return p
}

// OnlyByBot reports whether head is a listed bot's work alone.
func (p Pushes) OnlyByBot(head string) bool {
	return !p.ByPerson && p.BotHead != "" && p.BotHead == head
}
