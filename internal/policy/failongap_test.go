package policy

import (
	"slices"
	"strconv"
	"testing"
)

func TestAGapFailsTheGateUnlessNothingDoes(t *testing.T) {
	const lock = "locked: [fail-on-gap]\n"
	for name, c := range map[string]struct {
		run
		fails, loosened bool
	}{
		"nothing set":                      {under("", "", nil), true, false},
		"opted out by the policy":          {under("", "fail-on-gap: false", nil), false, false},
		"opted out by an input":            {under("", "", Values{"fail-on-gap": "false"}), false, true},
		"never in the policy":              {under("", "fail-on: never", nil), false, false},
		"never in the parent":              {under("fail-on: never", "", nil), false, false},
		"never as an input":                {under("", "", Values{"fail-on": " Never ", "fail-on-gap": ""}), false, true},
		"never, and asked for":             {under("", "fail-on-gap: true", Values{"fail-on": "never"}), true, true},
		"an input that gates again":        {under("", "fail-on: never", Values{"fail-on": "high"}), true, false},
		"never against a locked fail-on":   {under("locked: [fail-on]", "fail-on: never", Values{"fail-on": "never"}), true, false},
		"never in the policy under a lock": {under(lock, "fail-on: never", nil), true, false},
		"never as an input under a lock":   {under(lock, "", Values{"fail-on": "never", "fail-on-gap": "false"}), true, true},
		"locked by a parent that advises":  {under(lock+"fail-on: never", "fail-on-gap: true", nil), false, false},
	} {
		f := c.must(t)
		same(t, name+": fails", f.Settings.Gate().FailOnGap, c.fails)
		same(t, name+": loosened", f.Loosened, c.loosened)
		origins := f.Origins()
		shown := origins[slices.IndexFunc(origins, func(o Origin) bool { return o.Name == keyFailOnGap })]
		same(t, name+": shown", shown.Value, strconv.FormatBool(c.fails))
	}
}
