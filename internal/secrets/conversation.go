package secrets

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Output is one text of a tool's result.
type Output struct {
	// Text is what the model would get, and Printed the command's own part of it, with no header or escapes.
	Text, Printed string
	// Gaps are the offsets in Printed at which something was left out, or is still to come.
	Gaps []int
}

// Conversation masks the tool results of one conversation. A rule knows a credential only whole and in its place, and a result
// may show less. So a Conversation also masks the pieces of each one that it has met, in a result or in a file that a call named.
// What it returns depends only on the Folder and on the results so far. It is safe for concurrent use.
type Conversation struct {
	folder *Folder

	mu     sync.Mutex
	values map[string]bool
	whole  Masker
	pieces pieces
	// openLines are the last lines of the latest outputs that ended in the middle of one.
	openLines []string
}

// maxOpenLines is how many commands can be polled in turn, each in the middle of a line.
const maxOpenLines = 4

// NewConversation starts one whose commands read folder.
func NewConversation(folder *Folder) *Conversation {
	return &Conversation{folder: folder, values: map[string]bool{}, pieces: pieces{}}
}

// Mask returns the masked Text of each output of the next result. call is what the model asked the tool to do.
func (c *Conversation) Mask(call string, outputs []Output) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []string
	for _, file := range c.folder.named(call, outputs) {
		found = append(found, c.folder.spellings(file)...)
	}
	for _, output := range outputs {
		found = append(found, Spellings(c.folder.rules.Find("", output.Text))...)
		found = append(found, c.acrossPolls(output.Printed)...)
	}
	c.learn(found)
	masked := make([]string, len(outputs))
	for i, output := range outputs {
		masked[i] = NewMasker(output.cutWords()...).Mask(c.maskMet(output.Text))
	}
	return masked
}

// Meet takes in the credentials of the files that call names, for a caller that will not see its result.
func (c *Conversation) Meet(call string) { c.Mask(call, nil) }

// MaskMet hides the credentials that were met so far, and their pieces. It searches for no others.
func (c *Conversation) MaskMet(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.maskMet(text)
}

func (c *Conversation) maskMet(text string) string { return c.pieces.mask(c.whole.Mask(text)) }

func (c *Conversation) learn(values []string) {
	before := len(c.values)
	for _, value := range values {
		if !c.values[value] {
			c.values[value] = true
			c.pieces.add(value)
		}
	}
	if len(c.values) > before {
		c.whole = NewMasker(slices.Collect(maps.Keys(c.values))...)
	}
}

// acrossPolls returns the spellings of the credentials on a line that an earlier output began and printed goes on with.
func (c *Conversation) acrossPolls(printed string) (found []string) {
	if printed == "" {
		return nil
	}
	first, _, endsLine := strings.Cut(printed, "\n")
	for i, open := range c.openLines {
		found = append(found, Spellings(c.folder.rules.Find("", open+first[:min(len(first), reach)]))...)
		if !endsLine {
			c.openLines[i] = lastBytes(open + first)
		}
	}
	if last := printed[strings.LastIndexByte(printed, '\n')+1:]; last != "" {
		c.openLines = append(c.openLines, lastBytes(last))
		c.openLines = c.openLines[max(len(c.openLines)-maxOpenLines, 0):]
	}
	return found
}

func lastBytes(line string) string { return line[max(len(line)-reach, 0):] }

var tokenBytes = newAlphabet("+/-_.")

// cutWords returns what touches a gap and could be half a credential. No rule can tell, and half a name is no loss to a reader.
func (o Output) cutWords() (cut []string) {
	for _, gap := range o.Gaps {
		word := o.Printed[tokenBytes.start(o.Printed, gap):tokenBytes.end(o.Printed, gap)]
		if !inWords(word) {
			cut = append(cut, word)
		}
	}
	return cut
}
