package ci

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
)

// A reply by mail becomes a comment with the mail that it answers below it, often with no ">".
// These are the ways in which mail programs introduce that mail. They match what plainLine returns.
const (
	fromFields = `from|von|de|da|van|från|fra|od|lähettäjä|feladó|kimden|de la|dari|от|від|από|发件人|寄件者|差出人|送信者|보낸 ?사람`
	// otherFields has no "To", since people write "From:" and "To:" of other things.
	otherFields = `sent|date|subject|gesendet|datum|betreff|envoyé|objet|enviad[oa](?: el| em)?|fecha|asunto|assunto|inviato|data|oggetto|` +
		`verzonden|onderwerp|skickat|sendt|dato|wysłan[eo]|odesláno|lähetetty|elküldve|gönderildi|tarih|trimis|dikirim|` +
		`отправлено|дата|надіслано|στάλθηκε|发送时间|发送日期|日期|时间|寄件日期|送信日時|日時|日付|보낸 ?날짜|날짜`
	originalTitles = `original (?:message|mail)|forwarded message|reply message|replied message|ursprüngliche nachricht|original-?nachricht|weitergeleitete nachricht|` +
		`message d.origine|message original|message transféré|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht|` +
		`ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding|wiadomość oryginalna|исходное сообщение|原始邮件|回复的原邮件|原始郵件|邮件原件|元のメッセージ|원본 메[시일]지?`
	wroteWords = `wrote|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|geschreven|skrev|kirjoitti|napisał|pisze|napsal|írta|yazdı|a scris|menulis|đã viết|` +
		`написал|написав|пишет|έγραψε|写道|寫道|のメール|のメッセージ|書きました|작성|כתב|كتب`
	address = `\S@\S`
)

var (
	fromField     = regexp.MustCompile(`^(?:` + fromFields + `) ?:`)
	otherField    = regexp.MustCompile(`^(?:` + otherFields + `) ?:`)
	oneLineHeader = regexp.MustCompile(fromField.String() + `.*(?:sent|date) ?:`)
	originalRule  = regexp.MustCompile(`^(?:[-—–=]+ ?(?:` + originalTitles + `) ?[-—–=]+|begin forwarded message:)`)

	onWrote = regexp.MustCompile(`^(?:-+ ?)?on .*\bwrote(?: ?:| ?-+)$|^on .*\d.*\bwrote ?:`)
	// datedStart opens an attribution, which may be wrapped.
	datedStart = regexp.MustCompile(`^(?:(?:on|am|le|el|il|em|op|den|på|w dniu|dne|pada|vào) |在|\pL{2,4}\.?,? \d|\d{4}\D).*\d`)
	// attributionEnd has the verb or, as Gmail writes it in some languages, only the address.
	attributionEnd = regexp.MustCompile(`(?:(?:` + wroteWords + `).*|` + address + `+ ?>\)? ?):$`)
	timeOrAddress  = regexp.MustCompile(`\d[:h]\d\d\b|\d[./-]\d\d?[./-]\d\d|` + address)

	// runOn is a header that a phone's mail program has joined to the end of the sender's line.
	runOn = regexp.MustCompile(`--+ ?(?:` + originalTitles + `) ?--|from ?:.*` + address + `.*(?:sent|date) ?:|on .*\d.*` + address + `.*\bwrote ?:`)

	// tableField is a header's field in a table, as NetEase writes it.
	tableField = regexp.MustCompile(`^\| ?([^|]+?) ?\|([^|]*)\|$`)

	mailMarkup = strings.NewReplacer("*", "", "__", "", "<b>", "", "</b>", "", "<strong>", "", "</strong>", "", "&gt;", ">", "&nbsp;", " ", "：", ":")
)

// headerLines is how many lines a header block's two fields, or an attribution, may be spread over.
const headerLines = 8

// sendersWords returns what is above the first mail that a comment repeats.
func sendersWords(body string) string {
	lines := strings.SplitAfter(body, "\n")
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = plainLine(line)
	}
	for i := range plain {
		next := plain[i:min(i+headerLines, len(plain))]
		// Of an attribution that was wrapped, only the end may be known.
		endsAttribution := i > 0 && attributionEnd.MatchString(plain[i]) && isAttribution(plain[i-1]+" "+plain[i])
		if startsHeader(next) || startsAttribution(next) || endsAttribution {
			return strings.Join(lines[:i], "")
		}
		if runOn.MatchString(plain[i]) {
			return strings.Join(lines[:i+1], "")
		}
	}
	return body
}

// plainLine is a line in lower case, without quote marks, emphasis, invisible characters or odd spaces.
func plainLine(line string) string {
	line = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
	line = strings.ReplaceAll(line, "***@***.***", "name@host") // as GitHub hides an address
	line = text.OneLine(mailMarkup.Replace(line))
	line = strings.Trim(strings.TrimLeft(line, "> "), "_ ")
	return tableField.ReplaceAllString(line, "$1:$2")
}

// notificationEnd is how GitHub ends each mail that it sends, on a line that is not quoted.
var notificationEnd = regexp.MustCompile(`(?m)^[^>\n]*Reply to this email directly`)

// doubtfulSpan returns the part of a sender's words that may be a mail of GitHub's after all, under a header that we do not know.
// It reaches to the end of that mail, and only the first line is surely above its start.
func doubtfulSpan(words string) (from, to int) {
	ends := notificationEnd.FindAllStringIndex(words, -1)
	if ends == nil {
		return 0, 0
	}
	_, belowFirstLine, _ := strings.Cut(strings.TrimLeftFunc(words, invisible), "\n")
	return len(words) - len(belowFirstLine), ends[len(ends)-1][1]
}

func startsHeader(lines []string) bool {
	switch first, rest := lines[0], lines[1:]; {
	case originalRule.MatchString(first), oneLineHeader.MatchString(first):
		return true
	case fromField.MatchString(first):
		return slices.ContainsFunc(rest, otherField.MatchString)
	default:
		return otherField.MatchString(first) && len(rest) > 0 && fromField.MatchString(rest[0])
	}
}

// startsAttribution finds "On … wrote:" by its first line, because the name in it is someone else's text too.
func startsAttribution(lines []string) bool {
	joined := lines[0]
	if isAttribution(joined) {
		return true
	}
	if !datedStart.MatchString(joined) {
		return false
	}
	for _, line := range lines[1:] {
		if line == "" {
			break
		}
		joined += " " + line
		if isAttribution(joined) {
			return true
		}
	}
	return false
}

func isAttribution(line string) bool {
	return onWrote.MatchString(line) || attributionEnd.MatchString(line) && timeOrAddress.MatchString(line)
}
