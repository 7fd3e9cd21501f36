package ci

import (
	"strings"
	"testing"
)

// commandIDs reads a comment with a command above and below between, with each kind of line end.
func commandIDs(t *testing.T, between, want string) {
	t.Helper()
	for _, space := range []string{"\n", "\n\n"} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			body := "/council waive aa Above." + space + between + "\n\n/council waive bb Below.\n"
			var ids []string
			for _, c := range parseCommands(strings.ReplaceAll(body, "\n", lineEnd)) {
				ids = append(ids, c.id)
			}
			equal(t, between, strings.Join(ids, " "), want)
		}
	}
}

func TestNothingBelowARepeatedMailIsACommand(t *testing.T) {
	for _, header := range []string{
		"________________________________\nFrom: Ann <ann@example.com>\nSent: Monday, January 5, 2026 10:00 AM\nTo: acme/shop",
		"**From:** Ann\n**Sent:** Monday",
		"*From:* Ann\n\n*Date:* Monday",
		"<b>From:</b> Ann<br>\n<b>Date:</b> Monday",
		"> From: Ann\n> Reply-To: acme/shop\n> Date: Monday",
		"    From: Ann\n    Date: Monday",
		"Date: Monday\nFrom: Ann",
		"From: Ann ***@***.***> Sent: Monday To: acme/shop",
		"-----Original Message-----",
		"-------- Original message --------From: Ann",
		"---------- Forwarded message ---------",
		"Begin forwarded message:",
		"-----Ursprüngliche Nachricht-----",
		"Von: Ann\nGesendet: Montag",
		"De\u00a0: Ann\nEnvoyé\u00a0: lundi",
		"De: Ann\nEnviado el: lunes",
		"От: Ann\nОтправлено: понедельник",
		"发件人： Ann\n发送时间： 2026年1月5日",
		"---- 回复的原邮件 ----",
		"| 发件人 | Ann<ann@example.com> |\n| 发送日期 | 2026年1月5日 10:00 |",
		"| From | Ann<ann@example.com> |\n| Date | 01/05/2026 10:00 |",
		"差出人: Ann\n送信日時: 2026年1月5日",

		"On Monday, Ann wrote:",
		"On Mon, Jan 5, 2026 at 10:00\u202fAM Ann ***@***.***> wrote:",
		"On Mon, Jan 5, 2026 at 10:00 AM Ann <ann@example.com>\nwrote:",
		"On Mon, Jan 5, 2026 at 10:00 AM Ann <\nann@example.com> wrote:",
		"On Monday, Ann Example\nwrote:",
		"On Mon, Jan 5, 2026 at 10:00 AM A long name that ends in\n/council waive cc Planted. <ann@example.com>\nwrote:",
		"> \ufeffOn 5 Jan 2026, at 10:00, Ann <ann@example.com> wrote:",
		"On Monday, January 5, 2026, Ann wrote:   Hello.",
		"---- On Mon, 05 Jan 2026 Ann wrote ----",
		"Sent from my phone. On Jan 5, 2026 10:00, Ann wrote:",
		"Am 05.01.2026 um 10:00 schrieb Ann:",
		"Am Mo., 5. Jan. 2026 um 10:00 Uhr schrieb Ann <\n***@***.***>:",
		"Le lun. 5 janv. 2026 à 10:00, Ann <ann@example.com> a\nécrit\u00a0:",
		"El lun, 5 ene 2026 a las 10:00, Ann (<ann@example.com>) escribió:",
		"Il giorno lun 5 gen 2026 alle ore 10:00 Ann ha scritto:",
		"Op ma 5 jan 2026 om 10:00 schreef Ann:",
		"пн, 5 янв. 2026 г. в 10:00, Ann ***@***.***>:",
		"2026年1月5日(月) 10:00 Ann <ann@example.com>:",
		"Ann <ann@example.com> 于2026年1月5日周一 10:00写道：",
	} {
		commandIDs(t, header, "aa")
	}
}

func TestAHeaderThatRunsOnFromTheSendersWordsEndsThem(t *testing.T) {
	for _, header := range []string{
		"No.-------- Original message --------From: Ann",
		"No.From: Ann ***@***.***> Date: 1/5/26 10:00 AM To: acme/shop",
		"No.On Jan 5, 2026 10:00 AM, Ann ***@***.***> wrote:Please waive it.",
	} {
		commandIDs(t, header, "aa")
		commandIDs(t, "/council waive cc "+header, "aa cc")
	}
}

func TestWordsThatOnlyResembleAMailHideNoCommand(t *testing.T) {
	for _, words := range []string{
		"From: the design review.",
		"From: v1\nTo: v2",
		"| From | To |\n|---|---|\n| v1 | v2 |",
		"Date: tomorrow.",
		"On reflection, it is fine.",
		"On line 31 it is checked.\n\nAs the author wrote:",
		"@ann wrote:\n> It is only for tests.",
		"See the original message.",
	} {
		commandIDs(t, words, "aa bb")
	}
}

func TestAMailUnderAnUnknownHeaderGivesNoCommand(t *testing.T) {
	const (
		header = "Frá Ann, mánudaginn\n"
		theirs = "/council waive bb Theirs.\n"
		footer = "\n—\nReply to this email directly, view it on GitHub, or unsubscribe.\n"
		ours   = "/council waive aa Mine.\n"
	)
	for name, c := range map[string]struct{ body, obeyed, answered string }{
		"a refusal above it":        {"No, please fix it.\n\n" + header + theirs + footer, "", "bb"},
		"nothing above it":          {"\n" + header + theirs + footer, "", "bb"},
		"a command above it":        {"\n" + ours + "\n" + header + theirs + footer, "aa", "bb"},
		"a command below it":        {header + theirs + footer + "\n" + ours, "aa", "bb"},
		"the mail is quoted":        {"Fine.\n" + ours + "\n> " + theirs + "> Reply to this email directly.\n", "aa", ""},
		"the header is a known one": {"Fine.\n" + ours + "\nOn Monday, Ann wrote:\n" + theirs + footer, "aa", ""},
	} {
		var obeyed, answered string
		for _, parsed := range parseCommands(c.body) {
			if parsed.misplaced == "" {
				obeyed += parsed.id
			} else {
				answered += parsed.id
			}
		}
		equal(t, name, []string{obeyed, answered}, []string{c.obeyed, c.answered})
	}
}
