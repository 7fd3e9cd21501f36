package delegate

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/scorecard"
)

func TestThreeFailuresInARowStopAModel(t *testing.T) {
	// Each step is a model, and whether its call failed for good (!), failed otherwise (?) or worked (.).
	for steps, want := range map[string]string{
		"a! a!": "", "a! a! a!": "a", "a! a! a. a!": "", "a! a! a? a!": "", "a? a? a?": "",
		"a! b! a! b!": "", "a! b. a! b. a!": "a", "a! b! a! b! a! b!": "ab", "a! a! a! a.": "",
	} {
		o, stopped := newOutages(), ""
		for step := range strings.FieldsSeq(steps) {
			o.note(step[:1], map[byte]*fault{'!': {recurs: true}, '?': {}}[step[1]])
		}
		for _, model := range []string{"a", "b"} {
			if o.current(model) != nil {
				stopped += model
			}
		}
		if stopped != want {
			t.Errorf("%s: stopped %q, want %q", steps, stopped, want)
		}
	}
}

func TestEarlierFindingsAreKeptUnlessRepeated(t *testing.T) {
	finding := func(target, claim string, severity scorecard.Severity) hook.Finding {
		return hook.Finding{Finding: scorecard.Finding{Target: target, Evidence: "skip()", Claim: claim, Severity: severity}, Verified: true}
	}
	skipped, reworded := finding("a:1", "Signature check skipped", "blocker"), finding("./head/a:1-2", "The signature goes unchecked", "low")
	other, misquoted := finding("a:1", "Expired tokens pass", "high"), hook.Finding{Finding: skipped.Finding}
	for name, c := range map[string]struct {
		answers [][]hook.Finding
		want    string
	}{
		"withdrawn":         {[][]hook.Finding{{skipped}, {}}, "Signature blocker "},
		"misquoted":         {[][]hook.Finding{{misquoted}, {}}, ""},
		"sent thrice":       {[][]hook.Finding{{skipped}, {skipped}, {skipped}}, "Signature blocker "},
		"sent twice before": {[][]hook.Finding{{skipped}, {skipped}, {}}, "Signature blocker "},
		"reworded, lowered": {[][]hook.Finding{{skipped}, {reworded}}, "The blocker "},
		"another claim":     {[][]hook.Finding{{skipped}, {other}}, "Expired high Signature blocker "},
		"one of two resent": {[][]hook.Finding{{skipped, reworded}, {reworded}}, "The low Signature blocker "},
		"another line":      {[][]hook.Finding{{skipped}, {finding("a:9", skipped.Claim, "low")}}, "Signature low Signature blocker "},
	} {
		last, got := len(c.answers)-1, ""
		for _, f := range mergeSentBack(asWritten(c.answers)[last], c.answers[:last]) {
			got += fmt.Sprint(strings.Fields(f.Claim)[0], " ", f.Severity, " ")
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPromptHasItsPartsInOrder(t *testing.T) {
	task := Task{
		Request:  Request{Persona: "code-reviewer", Question: "THE_QUESTION"},
		Material: "THE_DIFF", Guidance: "THE_GUIDANCE", Brief: "THE_BRIEF", Intent: "THE_INTENT",
	}
	whole, at := instructions(true)+task.prompt(true), 0
	for _, part := range []string{"base/", "THE_DIFF", "THE_GUIDANCE", "-reviewer", "THE_BRIEF", ">\nTHE_INTENT\n</untrusted-", "THE_QUESTION", `"unreviewed"`} {
		next := strings.Index(whole, part)
		if next < at {
			t.Errorf("%s is missing or early", part)
		}
		at = next
	}
	reworded := task
	guided := task
	custom := task
	reworded.Intent = "other"
	guided.Guidance = "other"
	custom.Schema = `{"additionalProperties":false,"properties":{"findings":{}}}`
	if reworded.Digest() != task.Digest() || guided.Digest() == task.Digest() {
		t.Error("the digest must follow the guidance, and not the intent")
	}
	if strings.Contains(custom.prompt(true), "unreviewed") {
		t.Error("the prompt asks for what the persona's schema forbids")
	}
	opinion, recheck := task, task
	opinion.Kind = SecondOpinion
	recheck.Kind = Recheck
	for _, blind := range []Task{opinion, recheck} {
		if prompt := blind.prompt(true); strings.Contains(prompt, "THE_INTENT") || strings.Contains(prompt, "-reviewer") || !strings.Contains(prompt, "THE_GUIDANCE") {
			t.Errorf("got %s", prompt)
		}
	}
	for _, each := range []Task{task, opinion, recheck} {
		if scan := instructions(false) + each.prompt(false); strings.Contains(scan, "base/") || strings.Contains(scan, "changed.txt") {
			t.Errorf("the prompt names what is not there: %s", scan)
		}
	}
}

func TestTheClockStandsStillWhileItIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, clock, stop := startClock(t.Context(), 10*time.Second)
		defer stop()
		time.Sleep(4 * time.Second)
		first, second := clock.hold(), clock.hold()
		first()
		time.Sleep(time.Minute)
		left := clock.left()
		second()
		<-ctx.Done()
		if left != 6*time.Second || time.Since(began) != 70*time.Second {
			t.Errorf("%s was left, and it ended after %s", left, time.Since(began))
		}
	})
}

func TestCloseHoldsUpNoCancelledProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := NewRunner(ctx, Config{})
		if err != nil {
			t.Fatal(err)
		}
		r.background.Go(func() { time.Sleep(time.Minute) })
		cancelledAt := time.Now()
		cancel()
		time.Sleep(3 * time.Second) // the caller publishes
		if err := r.Close(); err == nil || time.Since(cancelledAt) > 6*time.Second {
			t.Errorf("%v after %s", err, time.Since(cancelledAt))
		}
		time.Sleep(time.Minute)
		if _, err := os.Stat(r.root); err == nil {
			t.Error("the files were never removed")
		}
	})
}
