package delegate

import (
	"strings"
	"testing"
)

func TestTheFlagsOfATaskAreAnotherWayToWriteItsKind(t *testing.T) {
	for _, c := range []struct {
		task Task
		want Kind
	}{
		{Task{}, Review},
		{Task{Recheck: true}, Review},
		{Task{SecondOpinion: true}, SecondOpinion},
		{Task{SecondOpinion: true, Recheck: true}, Recheck},
		{Task{Kind: Recheck, SecondOpinion: true}, Recheck},
	} {
		if c.task.Digest() != (Task{Kind: c.want}).Digest() {
			t.Errorf("%+v is not a %s", c.task, c.want)
		}
	}
}

func TestEachKindHasItsOwnPrompt(t *testing.T) {
	for _, kind := range []Kind{SecondOpinion, Recheck} {
		if prompt := (Task{Kind: kind}).prompt(true); !strings.HasPrefix(strings.ToLower(prompt), "# "+kind.String()) {
			t.Errorf("a %s gets %.40q", kind, prompt)
		}
	}
}
