package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestAGatewayThatOnlyCompletesAndCannotReadReasoning(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		switch {
		case r.Encrypted > 0:
			return standin.Refuse(400, "invalid_encrypted_content", "It could not be verified.")
		case r.Turn < 2 && !r.SecondOpinion():
			return standin.Run("echo IT_$((6*7))").Reasoned().Unstreamed()
		default:
			return standin.Reviewer(blocker)(r).Unstreamed()
		}
	})
	ends(t, w, w.Action(alone), blocked)
	requests := w.Model.Take()
	var encrypted []int
	for _, r := range requests {
		encrypted = append(encrypted, r.Encrypted)
	}
	equal(t, "encrypted items in each request", encrypted, []int{0, 1, 0, 0, 0})
	holds(t, requests[3].ToolOutput, "IT_42")
}

func TestARefusalThatNoRepeatMendsSaysWhatDoes(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(always(standin.Refuse(429, "rate_limit_exceeded", "Request too large for m on tokens per min (TPM): Limit 3000, Requested 6100.")))
	holds(t, ends(t, w, w.Action(alone), gapped+"codex_unknown").Summary, "context-window")
	equal(t, "requests", len(w.Model.Take()), 1)

	w.Model.Follow(always(standin.FailInStream("cyber_policy", "Flagged.")))
	run := ends(t, w, w.Action(alone), gapped+"codex_unknown")
	equal(t, "requests", len(w.Model.Take()), 1)
	equal(t, "remedy", run.Report().Gaps[0].Remedy(), scorecard.FlaggedRemedy)
	lacks(t, written(t, w, run), "then re-run")
}

func TestEveryCommandCanSendTheKeyInAnotherHeader(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		return standin.Refuse(401, "invalid_api_key", "Unknown key "+r.Header.Get("Api-Key"))
	})
	sentIt := func(command, shown string) {
		r := w.Model.Take()[0]
		equal(t, command, []string{r.Header.Get("Api-Key"), r.Authorization}, []string{rig.Key, ""})
		lacks(t, shown, rig.Key)
	}
	sentIt("action", written(t, w, ends(t, w, w.Action(inputs("key-header", "api-key")), gapped+"codex_auth_expired")))

	clone := w.Clone()
	env := rig.Vars{"OPENAI_API_KEY": rig.Key, rig.Stdin: `{"persona":"code-reviewer","target":"` + login + `","question":"Is it safe?"}`}
	for _, args := range [][]string{{"review"}, {"backtest", "--head", "HEAD", "--last", "1"}, {"doctor"}, {"delegate"}} {
		run := w.CLI(clone, env, append(args, "--base-url", w.Model.URL(), "--key-header", "api-key")...)
		sentIt(args[0], run.Log)
	}

	run := w.CLI(clone, env, "review", "--base-url", w.Model.URL(), "--key-header", "api-key: "+rig.Key)
	equal(t, "exit code and requests", []int{run.Code, len(w.Model.Take())}, []int{2, 0})
	lacks(t, run.Log, rig.Key)
}

func TestEachBatchKeepsItsOwnCacheKeyAcrossRuns(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Many(30, 60))
	uses := func() map[string]int {
		forget(w)
		ends(t, w, w.Action(rig.Job{}), passed)
		counts := map[string]int{}
		for _, r := range w.Model.Take() {
			counts[r.CacheKey]++
			equal(t, "safety identifier", r.SafetyIdentifier, "")
		}
		return counts
	}
	once := uses()
	equal(t, "personas to a key", slices.Compact(slices.Collect(maps.Values(once))), []int{2})
	equal(t, "several batches", len(once) > 1, true)
	equal(t, "the next run's keys", uses(), once)
}
