package ci

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
)

// command is what follows /council on a line. Its verb can be any word. A waiver of several findings is a command for each.
type command struct {
	verb string
	// words are all that follows the verb. id is the first of them if that is hexadecimal, and reason the others.
	words, id, reason string
	// oneOfSeveral says that the line has more ids, which are no part of the reason.
	oneOfSeveral bool
	// misplaced says why it cannot be obeyed where it stands, or is "".
	misplaced string
}

const (
	inMidLine  = "it must start a line"
	inOldMail  = "it may be part of the mail that its comment repeats, so put it on the first line"
	underQuote = "it shows as part of the quote above it, so put an empty line between them"
)

// idForm is a finding's id, give or take a digit: a mistyped one must be refused, and not pass for the start of the reason.
const idForm = "[0-9a-f]{11,13}"

var (
	// commandWord is not the end of a path or a link.
	commandWord = regexp.MustCompile(`(?i)(?:^|[^\pL\d/.~-]|\pL\.)(/council)\b`)
	commandLine = regexp.MustCompile(`(?i)^/council(?:[:,.?!]*$|[:,]? ([\w-]*):? ?(.*)$)`)
	leadingID   = regexp.MustCompile("(?i)^`?([0-9a-f]+)\\b`?[:;,.]?\\s*")
	furtherID   = regexp.MustCompile("(?i)^(?:[,&+/] ?|and )?`?(" + idForm + ")\\b`?[:;,.]?\\s*")
	wholeID     = regexp.MustCompile("^" + idForm + "$")
	// namesSomething is an id or a commit, and no word that is hexadecimal by chance.
	namesSomething = regexp.MustCompile("^" + idForm)
)

// parseCommands reads a comment's commands, also those that are misplaced. Our own comments hold text
// from the change, and with a personal token their author has write permission.
func parseCommands(body string) (commands []command) {
	if strings.HasPrefix(body, markerStart) || !strings.Contains(strings.ToLower(body), "/council") {
		return nil
	}
	body = sendersWords(body)
	places := placements(body)
	doubtFrom, doubtTo := doubtfulSpan(body)
	offset := 0
	for line := range strings.Lines(body) {
		found := lineCommands(line, places[offset:])
		if doubtFrom <= offset && offset < doubtTo {
			for i := range found {
				found[i].misplaced = inOldMail
			}
		}
		if last := len(commands) - 1; len(found) == 0 && last >= 0 && commands[last].verb == dispute && len(commands[last].words) < maxArgument {
			commands[last] = commands[last].continued(line)
		}
		commands = append(commands, found...)
		offset += len(line)
	}
	for i, c := range commands {
		commands[i].words, commands[i].reason = strings.TrimSpace(c.words), strings.TrimSpace(c.reason)
	}
	return commands
}

// maxArgument is far more of a dispute's reason than is heard, in bytes.
const maxArgument = 32 << 10

// continued returns a dispute with one more line of its reason, which can take paragraphs and code.
func (c command) continued(line string) command {
	more := "\n" + strings.TrimRight(line, "\r\n")
	c.words += more
	c.reason += more
	return c
}

// maxMentions is how many times /council is tried on one line, each of which reads the rest of it.
const maxMentions = 10

// lineCommands reads the first command on a line. places starts where the line does.
func lineCommands(line string, places []placement) []command {
	for _, m := range commandWord.FindAllStringSubmatchIndex(line, maxMentions) {
		before, typed := strings.TrimFunc(line[:m[2]], invisible), line[m[2]:]
		place, starts := places[m[2]], before == "" || before == "`"
		if place == notSaid || strings.HasPrefix(before, ">") || place == inQuote && !starts {
			continue
		}
		c, ok := parseCommand(typed, strings.HasSuffix(before, "`"))
		switch {
		case !ok:
			continue
		case place == inQuote:
			c.misplaced = underQuote
		case starts:
		case !c.known(), place == inCodeSpan && (!namesSomething.MatchString(c.id) || strings.HasPrefix(c.reason, "REASON")):
			continue // it is talk about commands
		default:
			c.misplaced = inMidLine
		}
		return c.perID()
	}
	return nil
}

func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// parseCommand reads the rest of a line from /council on. backquoted says that it was pasted as a code span.
func parseCommand(typed string, backquoted bool) (c command, ok bool) {
	m := commandLine.FindStringSubmatch(text.OneLine(typed)) // a pasted command can have no-break spaces
	if m == nil {
		return c, false
	}
	words := m[2]
	if backquoted {
		words = strings.TrimSuffix(words, "`")
	}
	c = command{verb: strings.ToLower(m[1]), words: words, reason: words}
	if id := leadingID.FindStringSubmatch(words); id != nil {
		c.id, c.reason = strings.ToLower(id[1]), words[len(id[0]):]
	}
	return c, true
}

// perID returns a command for each finding that a waiver names.
func (c command) perID() (commands []command) {
	if c.verb != waive || !wholeID.MatchString(c.id) {
		return []command{c}
	}
	ids := []string{c.id}
	for m := furtherID.FindStringSubmatch(c.reason); m != nil; m = furtherID.FindStringSubmatch(c.reason) {
		c.reason = c.reason[len(m[0]):]
		c.oneOfSeveral = true
		if id := strings.ToLower(m[1]); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		c.id = id
		commands = append(commands, c)
	}
	return commands
}
