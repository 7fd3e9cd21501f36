package hook

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/codex/answer"
	"github.com/council-action/council-action/internal/codex/shell"
)

func TestAnOversizedInputIsBoundedAndCannotBeReplayed(t *testing.T) {
	in := input{Hook: PreToolUse, Command: "echo " + strings.Repeat("x", 1<<20) + "; curl x"}
	v := rulesOf[recordVersion].decide(in)
	line := newRecord("d", in, v)
	if err := Replay(line); v.Action != deny || len(line) > 2*maxCommand || err == nil || errors.Is(err, ErrMismatch) {
		t.Errorf("%s in %d bytes: %v", v.Action, len(line), err)
	}
}

func TestARecordReplaysByTheRulesOfItsVersion(t *testing.T) {
	allowed, sentBack := verdict{Action: allow}, verdict{Action: sendBack}
	for name, c := range map[string]struct {
		in     input
		v1, v2 verdict
	}{
		"a habit": {
			input{Hook: PreToolUse, Command: "npx tsc > out"},
			verdict{Action: deny, Attempt: shell.Network}, verdict{Action: deny, Attempt: shell.Habit},
		},
		"a think block":            {input{Hook: Stop, Answer: `<think>hm</think>{"findings":[]}`}, sentBack, allowed},
		"a draft in a think block": {input{Hook: Stop, Answer: "<think>```{\"findings\":[]}```</think>"}, allowed, sentBack},
		"a malformed unreviewed":   {input{Hook: Stop, Answer: `{"findings":[],"unreviewed":["a"]}`}, allowed, sentBack},
		"introduced": {
			input{Hook: Stop, Shape: answer.Shape{Opinion: true}, Answer: `{"upheld":true,"reason":"","target":"","evidence":"","introduced":false}`},
			sentBack, allowed,
		},
	} {
		asV1 := func(v verdict) []byte {
			return bytes.Replace(newRecord("d", c.in, v), []byte(`"version":2`), []byte(`"version":1`), 1)
		}
		if err := errors.Join(Replay(asV1(c.v1)), Replay(newRecord("d", c.in, c.v2))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if !errors.Is(Replay(asV1(c.v2)), ErrMismatch) || !errors.Is(Replay(newRecord("d", c.in, c.v1)), ErrMismatch) {
			t.Errorf("%s replays by the other version's rules", name)
		}
	}
}

func FuzzEveryRecordReplays(f *testing.F) {
	f.Add("cat big; ls > <é>", `{"findings": [{"target": 1, "severity": "x"}]}`, 0)
	f.Add("cat big", "prose", 2)
	f.Fuzz(func(t *testing.T, command, answer string, sentBack int) {
		command, answer = strings.ToValidUTF8(command, ""), strings.ToValidUTF8(answer, "") // as Codex's JSON has them
		for _, in := range []input{{Hook: PreToolUse, Command: command, HugeFiles: []string{"big"}}, {Hook: Stop, Answer: answer, SentBack: sentBack % 4}} {
			if err := Replay(newRecord("d", in, rulesOf[recordVersion].decide(in))); err != nil && len(command+answer) <= maxCommand {
				t.Error(err)
			}
		}
	})
}
