package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestABadMomentRepeatsOneRequest(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	bad := []standin.Reply{
		standin.FailInStream("rate_limit_exceeded", "Please try again in 10ms."),
		standin.Run("echo HALF_SENT").Dropped(),
		standin.Refuse(429, "rate_limit_exceeded", "Please try again in 10ms."),
	}
	w.Model.Follow(func(r standin.Request) (reply standin.Reply) {
		if r.Turn == 0 || len(bad) == 0 {
			return first(standin.Run("ls"))(r)
		}
		reply, bad = bad[0], bad[1:]
		return reply
	})
	ends(t, w, w.Action(alone), passed)
	var turns []int
	for _, r := range w.Model.Take() {
		turns = append(turns, r.Turn)
		lacks(t, r.Text, "HALF_SENT")
	}
	equal(t, "turns", turns, []int{0, 1, 1, 1, 1})
}

func TestCommentaryIsSentBack(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Findings().AsCommentary(), blocker))
	run := ends(t, w, w.Action(alone), blocked)
	holds(t, w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Stdout, "verified")
}

func TestPersonasGetTheSameToolsDiffAndCacheKey(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	ends(t, w, w.Action(rig.Job{}), passed)
	requests := w.Model.Take()
	shared := func(r standin.Request) string {
		lacks(t, r.Tools, `"description":""`)
		start, _, _ := strings.Cut(r.Text, "You are the ")
		holds(t, start, bug)
		return r.CacheKey + r.Tools + r.Schema + start
	}
	equal(t, "what comes before the persona", shared(requests[0]), shared(requests[1]))
	if size := max(requests[0].Bytes, requests[1].Bytes); size >= 22_500 {
		t.Errorf("the request for a one-line change has %d bytes", size)
	}
}

func TestCodexGetsNoKeyAndReachesTheRelayPastAProxy(t *testing.T) {
	t.Parallel()
	const stored, inURL = "sk-stored-key", "key-in-the-url"
	w, seen := world(t, nil, nil), rig.TempDir(t)
	equal(t, "login", w.Spawn(w.Origin, rig.Vars{rig.Stdin: stored}, "codex", "login", "--with-api-key").Wait().Code, 0)
	env := wrapCodex(t, `{ env; cat $CODEX_HOME/*.toml $CODEX_HOME/*.json; } >>`+seen+`/all 2>/dev/null`)
	env["NO_PROXY"] = ""
	for given, sent := range map[string]string{rig.Key: rig.Key, "": stored} {
		ends(t, w, w.Action(rig.Job{Env: env, Inputs: rig.Vars{"openai-api-key": given, "base-url": w.Model.URL() + "?code=" + inURL}}), passed)
		r := w.Model.Take()[0]
		equal(t, "what the provider got", r.Authorization+" "+r.Query, "Bearer "+sent+" code="+inURL)
	}
	holds(t, readAll(t, seen), "COUNCIL_RELAY_TOKEN=", "model_provider")
	lacks(t, readAll(t, seen), rig.Key, stored, inURL)
}

// signInWithChatGPT stores a made-up login, and returns the environment of a job that uses it.
func signInWithChatGPT(t *testing.T, w *rig.World) (env rig.Vars, jwt string) {
	t.Helper()
	encode := base64.RawURLEncoding.EncodeToString
	jwt = encode([]byte(`{"alg":"none"}`)) + "." + encode(fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(24*time.Hour).Unix())) + ".x"
	rig.Must(t, os.Mkdir(w.Home+"/.codex", 0o700))
	rig.Must(t, os.WriteFile(w.Home+"/.codex/auth.json", fmt.Appendf(nil,
		`{"auth_mode":"chatgpt","tokens":{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"r","account_id":"a"},"last_refresh":%q}`,
		jwt, time.Now().UTC().Format(time.RFC3339)), 0o600))
	// The provider's table ends the file, so this points Codex at the scripted model.
	return wrapCodex(t, `[ "$2" = --json ] && echo 'base_url = "`+w.Model.URL()+`"' >>$CODEX_HOME/config.toml`), jwt
}

func TestAChatGPTLoginGoesDirect(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	job := inputs("personas", "code-reviewer", "openai-api-key", "", "base-url", "")
	env, jwt := signInWithChatGPT(t, w)
	job.Env = env

	limited := false
	w.Model.Follow(func(standin.Request) standin.Reply {
		limited = !limited
		if limited {
			return standin.Refuse(429, "rate_limit_exceeded", "Slow down.")
		}
		return standin.Findings().Costing(9000, 0, 10)
	})
	equal(t, "tokens", ends(t, w, w.Action(job), passed).Report().Usage.TokensIn, 9000)
	equal(t, "sign-in", w.Model.Take()[1].Authorization, "Bearer "+jwt)
	holds(t, w.CLI(w.Origin, job.Env, "doctor").Stdout, "ChatGPT login, which cannot use the relay")

	w.Model.Follow(always(standin.Findings().AsCommentary()))
	ends(t, w, w.Action(job), gapped+"codex_json_parse_error")
}
