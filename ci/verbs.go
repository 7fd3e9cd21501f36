package ci

import (
	"fmt"
	"slices"
	"strings"
)

// The verbs of commands.
const (
	dispute     = "dispute"
	waive       = "waive"
	acceptGaps  = "accept-gaps"
	reviewAgain = "review"
	help        = "help"
)

// usage is how a command is typed, and what it does.
type usage struct{ verb, arguments, does string }

// usages lists every command.
var usages = []usage{
	{dispute, "ID REASON", "has a second opinion check your reason against the code. The finding is withdrawn only on proof"},
	{waive, "ID REASON", "lets a finding through. It takes several ids, and needs none in the finding's thread"},
	{acceptGaps, "HEAD_SHA REASON", "lets a commit through although part of it was not reviewed"},
	{reviewAgain, "", "asks for a fresh review"},
	{help, "", "lists the commands"},
}

func (c command) known() bool {
	return slices.ContainsFunc(usages, func(u usage) bool { return u.verb == c.verb })
}

func (c command) namesFinding() bool { return c.verb == waive || c.verb == dispute }

// asksForHelp reports whether the list of commands is the whole answer.
func (c command) asksForHelp() bool { return c.verb == help || !c.known() }

// helpText repeats nothing that was typed, so that it is the same for every request.
func helpText() string {
	sentences := []string{"A command must start a line, and the commands are these."}
	for _, u := range usages {
		sentences = append(sentences, fmt.Sprintf("`/council %s` %s.", strings.TrimSpace(u.verb+" "+u.arguments), u.does))
	}
	return strings.Join(sentences, " ")
}
