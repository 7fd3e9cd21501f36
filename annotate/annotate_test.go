package annotate

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/council-action/council-action/scorecard"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const head = "9f2c4e1a7b3d5f60718293a4b5c6d7e8f9012345"

var page = Page{Name: "Council", RepositoryURL: "https://github.example/acme/shop", RunURL: "https://github.example/acme/shop/actions/runs/1"}

func finding(n int, severity scorecard.Severity, status scorecard.Status) scorecard.Checked {
	f := scorecard.Checked{
		ID: fmt.Sprintf("%012x", 0x3fa94c07e1d2+n), Status: status, Location: scorecard.ParseTarget(fmt.Sprintf("src/orders/api%d.ts:%d", n, 40+n)),
		Finding: scorecard.Finding{
			Severity: severity, Category: "idor", Claim: "Any customer can read another's order, because `findOrder` is not given the owner.",
			Evidence: "  const order = await findOrder(req.params.id);", Ask: "Filter by `session.userId`.",
		},
	}
	if status == scorecard.Waived {
		f.Waiver = &scorecard.Waiver{ID: f.ID, By: "maintainer", Reason: "This route is for admins only."}
	}
	return f
}

func gap(class scorecard.Class, cause string, files ...string) scorecard.Gap {
	return scorecard.Gap{Class: class, Persona: "code-reviewer", Message: class.Message(cause), Files: files}
}

func report(findings []scorecard.Checked, gaps ...scorecard.Gap) *scorecard.Report {
	r := scorecard.Chair([]scorecard.Scorecard{{Persona: "security-reviewer", Findings: findings}}, gaps, scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true})
	r.Base = "base"
	r.Gate.WhoMayWaive = "someone with write permission (the author only with maintain or admin)"
	r.Head = head
	r.PullRequest = &scorecard.PullRequest{Number: 1, Head: head}
	r.Usage = scorecard.Usage{Delegations: 6, Reused: 4, TokensIn: 41_000, TokensOut: 900}
	r.Files = slices.Repeat([]scorecard.File{{Status: scorecard.FileReviewed}}, 12)
	for _, g := range gaps {
		r.Files = append(r.Files, slices.Repeat([]scorecard.File{{Status: scorecard.FileGap}}, len(g.Files))...)
	}
	return r
}

const earlier = "41b7d09c3e5a7f60718293a4b5c6d7e8f9012345"

// secondPush has two claims on one line, an opinion that doubts, and findings that are new, still open and fixed.
func secondPush() *scorecard.Report {
	first := finding(1, scorecard.Blocker, scorecard.Open)
	other := finding(1, scorecard.High, scorecard.Open)
	doubted := finding(2, scorecard.Blocker, scorecard.Open)
	first.Since, first.Opinion = earlier, &scorecard.Opinion{Upheld: true, Reason: "No middleware on this route checks the owner."}
	other.Claim, other.Ask = "An unknown id gives `null`, which the next line dereferences.", "Answer 404 when there is no order."
	doubted.Opinion = &scorecard.Opinion{Reason: "The gateway may strip this parameter, but its configuration is not in the repository."}
	mended, leak := finding(3, scorecard.Blocker, scorecard.Fixed), finding(4, scorecard.Blocker, scorecard.Fixed)
	mended.Since, mended.Opinion = earlier, &scorecard.Opinion{Reason: "`requireOwner` now runs first."}
	leak.Category = scorecard.Credential
	leak.Claim = "A credential is committed."
	leak.Ask = "It is still in git's history. Revoke it."
	minor, minorToo := finding(5, scorecard.Medium, scorecard.Open), finding(5, scorecard.Low, scorecard.Open)
	minor.Since = earlier
	minorToo.Claim = other.Claim
	minorToo.Ask = other.Ask
	r := report([]scorecard.Checked{first, other, doubted, mended, leak, minor, minorToo})
	r.Usage = scorecard.Usage{Delegations: 4, TokensIn: 41_000, TokensCached: 18_000, TokensOut: 900, Credited: 10, Cost: scorecard.Cost{Dollars: 0.064, Known: true}}
	return r
}

// ungated has so many open blockers and one lesser finding, under `fail-on: never`.
func ungated(blockers int, gaps ...scorecard.Gap) *scorecard.Report {
	findings := []scorecard.Checked{finding(blockers, scorecard.Medium, scorecard.Open)}
	for n := range blockers {
		findings = append(findings, finding(n, scorecard.Blocker, scorecard.Open))
	}
	r := report(findings, gaps...)
	r.Gate = scorecard.Gate{FailOn: scorecard.Never}
	r.Verdict = scorecard.Chair(nil, gaps, r.Gate).Verdict
	return r
}

func TestBlockersThatDoNotGateAreCountedAndFit(t *testing.T) {
	r := ungated(1500)
	r.Findings[0].Since = earlier
	summary := Markdown(r, page, 30_000)
	unfolded, _, _ := strings.Cut(summary, "<details")
	for _, want := range []string{"1,500 blockers, which do not gate", "1,500 new, 1 still open", "1,497 more blockers", "more in `report.json`"} {
		if !strings.Contains(unfolded, want) {
			t.Errorf("%q is missing, or folded away:\n%.500s", want, summary)
		}
	}
	if len(summary) > 30_000 || !strings.HasSuffix(summary, "</sub>\n") {
		t.Errorf("%d bytes, ending in %q", len(summary), summary[len(summary)-20:])
	}
}

func TestGoldenFiles(t *testing.T) {
	blocked := report([]scorecard.Checked{
		finding(1, scorecard.Blocker, scorecard.Open), finding(2, scorecard.Medium, scorecard.Open),
		finding(3, scorecard.Blocker, scorecard.Waived), finding(4, scorecard.High, scorecard.OutsideChange),
	})
	blocked.Files = append(blocked.Files, scorecard.File{Path: "yarn.lock", Status: scorecard.FileSkipped, Reason: "generated"})
	var many []scorecard.Checked
	for n := range 500 {
		many = append(many, finding(n, scorecard.Severities()[min(n/12, 4)], scorecard.Open))
	}
	incomplete := report(nil, gap(scorecard.Timeout, "No answer came within 600 seconds.", "src/cart.ts", "src/tax.ts"))
	second := secondPush()
	queue := report([]scorecard.Checked{finding(1, scorecard.Blocker, scorecard.Open)}, scorecard.Gap{
		Class: scorecard.LedgerUnread, Message: scorecard.LedgerUnread.Message("GitHub did not give the pull request's comments."),
	})
	queue.PullRequest.Head = earlier
	for name, got := range map[string]string{
		"second-push.md": Markdown(second, page, 65_000), "second-push.txt": Text(second, false), "two-claims-inline.md": Inline(second, second.Findings[0]),
		"two-claims-annotation.txt": Annotations(second)[0].Message + "\n", "queue.md": Markdown(queue, page, 65_000),
		"pass.md": Markdown(report(nil), page, 65_000), "blocked.md": Markdown(blocked, page, 65_000),
		"incomplete.md": Markdown(incomplete, page, 65_000), "many.md": Markdown(report(many), page, 30_000),
		"ungated.md": Markdown(ungated(1), page, 65_000), "ungated.txt": Text(ungated(1), false),
		"ungated-incomplete.md": Markdown(ungated(5, gap(scorecard.Timeout, "No answer came within 600 seconds.", "src/cart.ts")), page, 65_000),
		"blocked.txt":           Text(blocked, false), "incomplete.txt": Text(incomplete, false),
	} {
		if *update {
			if err := os.WriteFile("testdata/"+name, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile("testdata/" + name); got != string(want) {
			t.Errorf("%s differs (run with -update, and look at it rendered):\n%.3000s", name, got)
		}
	}
}

// hostile fills every text that a model, a change or a commenter can write.
func hostile(text func() string, findings int, classes ...scorecard.Class) *scorecard.Report {
	var all []scorecard.Checked
	for n := range findings {
		f := finding(n, scorecard.Severities()[n%2], []scorecard.Status{scorecard.Open, scorecard.Open, scorecard.Open, scorecard.Waived, scorecard.Unverified, scorecard.Fixed}[n%6])
		f.Path = text()
		f.Claim = text()
		f.Ask = text()
		f.Evidence = text()
		f.Category = text()
		f.Suggestion = text()
		f.Opinion, f.Waiver = &scorecard.Opinion{Reason: text()}, &scorecard.Waiver{By: text(), Reason: text()}
		all = append(all, f)
		if n%4 == 0 {
			f.Claim, f.Ask = text(), text()
			all = append(all, f)
		}
	}
	var gaps []scorecard.Gap
	for _, class := range slices.Repeat(classes, 3) {
		gaps = append(gaps, gap(class, text(), text(), text()))
	}
	r := report(all, gaps...)
	r.Notices, r.Gate.GapsAccepted = []string{text()}, &scorecard.Waiver{By: text(), Reason: text()}
	r.Files = append(r.Files, scorecard.File{Path: text(), Status: scorecard.FileSkipped, Reason: "binary"})
	return r
}

var (
	tag       = regexp.MustCompile(`<[^>]*>`)
	codeParts = regexp.MustCompile(`(?s)<code.*?</code>`)
	// What GitHub would still turn into a mention, a reference or a link after rendering.
	live = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|\w://|\bwww\.|:\w+:`)
)

// structure renders Markdown, and returns its tags but for code spans, and its text outside code.
func structure(t *testing.T, markdown string) (tags []string, text string) {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	outside := codeParts.ReplaceAllString(out.String(), " ")
	outside = regexp.MustCompile(`<a href="https://github.example/[^"]*">`).ReplaceAllString(outside, "<ours>")
	return tag.FindAllString(outside, -1), html.UnescapeString(tag.ReplaceAllString(outside, " "))
}

func TestAnyTextStaysText(t *testing.T) {
	pieces := []string{
		"@octocat", "@org/team", "#12", "GH-3", "a@b.example", "http://x.example", "www.x.example", "![a](b)", "[a](b)", "[a]: b", "<img src=x>", "</details>",
		"<!--", "-->", "`", "``", "```", "~~~", "\\", "*", "_", "**", "~~", "|", "$", "&#64;", "&", ":octocat:", "\n", "\n\n", "\r", "\n# ", "\n- ", "\n    ", "\n===",
		" ", "x", "1", "]", "(", ")", "\x1b[31m", "\u202e", "\xff",
	}
	rng := rand.New(rand.NewPCG(4, 4))
	write := func(r *scorecard.Report) string {
		r.Findings[0].Suggestion = ""
		return Markdown(r, page, 65_000) + "\n" + Inline(r, r.Findings[0]) + "\n" + Note(r.Notices[0], r.Notices[0])
	}
	n := 0
	want, _ := structure(t, write(hostile(func() string { n++; return fmt.Sprintf("t%03d", n) }, 12, scorecard.Unknown)))
	for range 200 {
		n = 0
		r := hostile(func() string {
			n++
			s := fmt.Sprintf("t%03d", n) // keeps the order of findings
			for range rng.IntN(7) {
				s += pieces[rng.IntN(len(pieces))]
			}
			return s
		}, 12, scorecard.Unknown)
		markdown := write(r)
		if got, text := structure(t, markdown); !slices.Equal(got, want) || live.MatchString(text) {
			t.Fatalf("live text %q, or tags\n%v, want\n%v, from:\n%s", live.FindString(text), got, want, markdown)
		}
		if all := markdown + Text(r, false) + fmt.Sprint(Annotations(r)[0].Message, GapAnnotations(r)); strings.ContainsAny(all, "\x1b\r\u202e") || !utf8.ValidString(all) {
			t.Fatalf("a control character in %q", all)
		}
	}
}

func TestNoLimitDropsTheVerdictOrAClass(t *testing.T) {
	classes := []scorecard.Class{
		scorecard.NotInstalled, scorecard.AuthExpired, scorecard.Timeout, scorecard.SandboxViolation, scorecard.JSONParseError, scorecard.SchemaInvalid,
		scorecard.SchemaValidationError, scorecard.Unknown, scorecard.TooLarge, scorecard.OverBudget, scorecard.ShardMissing, scorecard.Cancelled,
		scorecard.NotReviewed, scorecard.LedgerUnread,
	}
	n := 0
	r := hostile(func() string { n++; return fmt.Sprint(n) + strings.Repeat("語<@", 1000) }, 100, classes...)
	for _, limit := range []int{30_000, 65_535} {
		summary := Markdown(r, page, limit)
		if len(summary) > limit || !utf8.ValidString(summary) || !strings.Contains(summary, "Blocked by") || !strings.HasSuffix(summary, "</sub>\n") {
			t.Errorf("%d bytes for a limit of %d, ending in %q", len(summary), limit, summary[len(summary)-20:])
		}
		for _, class := range append(classes, scorecard.UnverifiedFinding) {
			if class.Remedy() == "" || !strings.Contains(summary, string(class)) || !strings.Contains(summary, class.Remedy()) {
				t.Errorf("%s is missing at a limit of %d", class, limit)
			}
		}
	}
}

func TestSARIFIsValid(t *testing.T) {
	f := finding(1, scorecard.Blocker, scorecard.Open)
	f.Path, f.Claim = "a b/é#1.ts", "See [this](x) {0}."
	data := SARIF(report([]scorecard.Checked{f, finding(2, scorecard.Low, scorecard.Refuted)}, gap(scorecard.Timeout, "Late.", "a.ts")), "Council", "v1")

	// The library validates what it decoded, so a key that it does not know must fail here.
	var log sarif.Report
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&log); err != nil {
		t.Fatal(err)
	}
	if _, err := sarif.FromBytes(data, sarif.WithStrictValidation()); err != nil {
		t.Error(err)
	}
	run := log.Runs[0]
	result, invocation := run.Results[0], run.Invocations[0]
	got := fmt.Sprintln(len(run.Results), result.Level, *result.Locations[0].PhysicalLocation.ArtifactLocation.URI, result.PartialFingerprints,
		*invocation.ExecutionSuccessful, *invocation.ToolExecutionNotifications[0].Descriptor.ID, strings.HasPrefix(*result.Message.Text, `See \[this\](x) {{0}}.`))
	if want := "1 error a%20b/%C3%A9%231.ts map[primaryLocationLineHash:" + f.ID + ":1] false codex_timeout true\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
