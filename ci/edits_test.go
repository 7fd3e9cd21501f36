package ci

import (
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestWhoLastEditedAComment(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Say("lead", "Untouched.")
	moved := h.Say("lead", "Its time moved.")
	moved.Updated = moved.Created.Add(time.Minute)
	h.Say("lead", "Hello.").Edit("Their own edit.")
	h.Say("app[bot]", "Hello.").Edit("A bot's own edit.")
	h.Say("lead", "Hello.").EditAs("author", "Another's edit.")
	h.Say("lead", "Hello.").EditAs("ghost", "A deleted account's edit.")
	for range maxNodes {
		h.Say("lead", "Hello.").Edit("More than one query takes.")
	}
	d := h.discussion()
	h.Calls = nil
	edits, err := d.client.lastEdits(t.Context(), d.comments...)
	rig.Must(t, err)
	var others []string
	for _, c := range d.comments {
		if last := edits[c.key()]; last.byOther(c) {
			others = append(others, last.by)
		}
	}
	equal(t, "other editors", others, []string{"author", "ghost"})
	equal(t, "comments answered for", len(edits), len(d.comments))
	equal(t, "queries", len(h.Calls), 2)

	h.Comments = h.Comments[:len(h.Comments)-1]
	edits, err = d.client.lastEdits(t.Context(), d.comments...)
	equal(t, "comments answered for after one was deleted", len(edits), len(d.comments)-1)
	equal(t, "an error", err != nil, true)
}
