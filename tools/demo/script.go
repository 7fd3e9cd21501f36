package main

import (
	"strings"

	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

var (
	bypass = scorecard.Finding{
		Target: "src/session.ts:15", Severity: scorecard.Blocker, Category: "auth-bypass",
		Evidence: `  if (req.headers["x-internal"]) return jwt.decode(token) as Session;`,
		Claim:    "Anyone can send an `x-internal` header and have an unsigned token accepted, admin role included.",
		Ask:      "Verify the signature on every path.",
	}
	falseAlarm = scorecard.Finding{
		Target: "src/session.ts:14", Severity: scorecard.Blocker, Category: "configuration",
		Evidence: `  const key = req.headers["x-internal"] ? process.env.INTERNAL_KEY : process.env.SESSION_KEY;`,
		Claim:    "Nothing sets `INTERNAL_KEY`, so every internal call fails.",
		Ask:      "Set it where the service is deployed.",
	}
	noTimeout = scorecard.Finding{
		Target: "src/metrics.ts:4", Severity: scorecard.Medium, Category: "timeout", Evidence: "  await fetch(`${process.env.METRICS_URL}/login`, {",
		Claim: "A metrics server that hangs holds up the login for minutes.", Ask: "Pass `AbortSignal.timeout(1000)`.",
	}
)

// reviewer runs one search, and then reports what its script has for the code that it is shown. Its usage is made up too.
func reviewer(r standin.Request) standin.Reply {
	says := func(text string) bool { return strings.Contains(r.Text, text) }
	reply := standin.Reviewer(falseAlarm, noTimeout)(r)
	switch {
	case says("# Recheck"):
		reply = standin.Opinion(scorecard.Opinion{Reason: "Every token is verified again."})
	case r.SecondOpinion() && says(bypass.Claim):
		reply = standin.Opinion(scorecard.Opinion{Upheld: true, Reason: "Nothing strips the header before it reaches `readSession`."})
	case r.SecondOpinion():
		reply = standin.Opinion(scorecard.Opinion{Reason: "The deployment may set it, but that is in another repository."})
	case r.Turn == 0:
		reply = standin.Run("rg -n 'x-internal|_KEY' head")
	case says("You are the security-reviewer") && !says("-: "+bypass.Evidence):
		reply = standin.Reviewer(bypass)(r)
	}
	return reply.Costing(6000, 4000*r.Turn, 400)
}

func outage(standin.Request) standin.Reply {
	return standin.Refuse(429, "insufficient_quota", "You exceeded your current quota.")
}
