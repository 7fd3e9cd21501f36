package secrets

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// keyLine is the least that counts as a line of a key, and smallestKey is nearly an Ed25519 key in base64.
	keyLine, smallestKey = 32, 60
	// smallestLongKey is less than any RSA or OpenSSH key.
	smallestLongKey = 256
)

var (
	// keyRun matches an escaped line break, or else base64 in which a JSON encoder may have escaped the signs.
	keyRun       = regexp.MustCompile(`\\+[nrt]|%0[AD]|((?:[A-Za-z0-9+/=]|\\+/|\\+u00(?:2[BbFf]|3[Dd]))+)`)
	escapedSigns = strings.NewReplacer(`\u002B`, "+", `\u002b`, "+", `\u002F`, "/", `\u002f`, "/", `\u003D`, "=", `\u003d`, "=", `\`, "")
	longKeyStart = regexp.MustCompile(`^(?:MII|b3BlbnNzaC1rZXktdjE)`)
	ellipsis     = regexp.MustCompile(`\.\.\.|…|[xX]{8}`)
)

// keyMarks are the words around a private key: plain, in a URL, and in base64 at each of the three offsets.
var keyMarks = []string{"PRIVATE KEY", "PRIVATE%20KEY", "UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW", "LS0tLS1CRUdJTi"}

// MayHoldPrivateKey is quick enough to ask of every file in a large tree, which a search is not.
func MayHoldPrivateKey(text string) bool {
	return slices.ContainsFunc(keyMarks, func(mark string) bool { return strings.Contains(text, mark) })
}

func armoured(secret string) bool { return strings.HasPrefix(secret, "-----") }

// keyMaterial narrows a private key to its base64: gitleaks needs the first and last lines to find other keys, and
// what lies between may be code. The Value is empty for a template, and for code that only names those two lines.
func keyMaterial(l Leak) Leak {
	block := l.Value
	if last := strings.LastIndex(block, "-END"); last > 0 {
		block = block[:last]
	}
	var value strings.Builder
	l.parts = nil
	afterLine := false
	for _, m := range keyRun.FindAllStringSubmatchIndex(block, -1) {
		if m[2] < 0 {
			continue
		}
		run := block[m[2]:m[3]]
		line := len(run) >= keyLine && strings.Trim(run, run[:1]) != ""
		if line || afterLine { // the last line is shorter
			value.WriteString(escapedSigns.Replace(run))
			l.parts = append(l.parts, span{l.secret.start + m[2], l.secret.start + m[3]})
		}
		afterLine = line
	}
	l.Value = value.String()
	if len(l.Value) < smallestKey {
		l.Value = ""
	}
	// A manual shows how a key starts, and leaves out the rest. Long names in code have few capitals.
	elided := len(l.Value) < smallestLongKey && longKeyStart.MatchString(l.Value) && ellipsis.MatchString(block)
	if elided || !capitals(l.Value) {
		l.Kind = Suspect
	}
	return l
}
