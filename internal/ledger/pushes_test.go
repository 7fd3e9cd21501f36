package ledger

import "testing"

func TestOnlyABotsOwnHeadIsSkipped(t *testing.T) {
	bot := func(before, head string) Push { return Push{Before: before, Head: head, ByBot: true} }
	person, edit := Push{Head: "b"}, Push{}
	for name, c := range map[string]struct {
		events []Push
		head   string
		want   bool
	}{
		"opened":                     {[]Push{bot("", "a")}, "a", true},
		"its title edited":           {[]Push{bot("", "a"), edit}, "a", true},
		"pushed again, and re-run":   {[]Push{bot("", "a"), bot("a", "b"), bot("a", "b")}, "b", true},
		"an edit with no record":     {[]Push{edit}, "a", false},
		"an edit of an unknown head": {[]Push{bot("", "a"), edit}, "b", false},
		"rebased after a person":     {[]Push{bot("", "a"), person, bot("b", "c")}, "c", false},
		"after a push with no run":   {[]Push{bot("", "a"), bot("b", "c")}, "c", false},
	} {
		var record Pushes
		for _, event := range c.events {
			record = record.After(event)
		}
		if got := record.OnlyByBot(c.head); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
