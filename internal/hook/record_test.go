package hook

import (
	"errors"
	"strings"
	"testing"
)

func TestAnOversizedInputIsBoundedAndCannotBeReplayed(t *testing.T) {
	in := input{Hook: PreToolUse, Command: "echo " + strings.Repeat("x", 1<<20) + "; curl x"}
	v := decide(in)
	line := newRecord("d", in, v)
	if err := Replay(line); v.Action != deny || len(line) > 2*maxCommand || err == nil || errors.Is(err, ErrMismatch) {
		t.Errorf("%s in %d bytes: %v", v.Action, len(line), err)
	}
}

func FuzzEveryRecordReplays(f *testing.F) {
	f.Add("cat big; ls > <é>", `{"findings": [{"target": 1, "severity": "x"}]}`, 0)
	f.Add("cat big", "prose", 2)
	f.Fuzz(func(t *testing.T, command, answer string, sentBack int) {
		command, answer = strings.ToValidUTF8(command, ""), strings.ToValidUTF8(answer, "") // as Codex's JSON has them
		for _, in := range []input{{Hook: PreToolUse, Command: command, HugeFiles: []string{"big"}}, {Hook: Stop, Answer: answer, SentBack: sentBack % 4}} {
			if err := Replay(newRecord("d", in, decide(in))); err != nil && len(command+answer) <= maxCommand {
				t.Error(err)
			}
		}
	})
}
