package secrets

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// Kind says how sure it is that a Leak gives something away.
type Kind int

// The kinds, surest first.
const (
	// Issued is found by a rule specific to its issuer, or by one of the repository's own.
	Issued Kind = iota
	// Vendored is a test key in someone else's code.
	Vendored
	// Public is of a kind that is often public by design.
	Public
	// Password is in a URL.
	Password
	// Suspect is made so only by the words near it.
	Suspect
	// Chance is letters in encoded data that happen to fit a rule.
	Chance
)

const (
	awsRule        = "aws-access-token"
	genericRule    = "generic-api-key"
	kubernetesRule = "kubernetes-secret-yaml"
	urlRule        = "url-password"
)

var (
	// contextRules know no issuer.
	contextRules = regexp.MustCompile(`^(?:generic-api-key|curl-auth-\w+|kubernetes-secret-yaml|jwt|jwt-base64|hashicorp-tf-password)$`)
	// publicRules find what an issuer means for browsers and apps, or what only names an account.
	publicRules = regexp.MustCompile(`-(?:client-id|access-id|api-id|pub-key|pub-api-key|public-key|browser-api-token)$|` +
		`^(?:gcp-api-key|mapbox-api-token|algolia-api-key|contentful-delivery-api-token)$`)
	// looseRules also match values with no mark of their issuer, as do the rules that start with a keyword.
	looseRules = regexp.MustCompile(`^(?:sourcegraph-access-token|vault-service-token|square-access-token|facebook-access-token|nuget-config-password)$`)
	// issuerMark is what such a rule's value has when it does carry one.
	issuerMark = regexp.MustCompile(`^(?:ATATT3|sgp_|hvs\.|sq[upa]_|sq0atp-|EAAA.{60}|NR(?:AK|II)-|dnkey-|tfp_|key-[0-9a-f]{32}|` +
		`sl\.|AQVN|t1\.|live_|access-(?:development|production)-|A{22}|\d+:A)|-us\d\d$`)
	// credentialName ends the text before a value that is said to be a credential, and not a checksum, a version or an id.
	// The word before "key" is captured.
	credentialName = regexp.MustCompile(`(?i)(?:([a-z]+?)[_. -]?key|token|secret|password|[_.-](?:pat|login))` +
		`(?:[_.-]?(?:prod|production|live|stage|staging|dev|test|old|new|v?\d))?(?:" value)?[^\w\n]{1,8}$`)
	// keyKind is a word that makes a key a credential, as the key of a cache is not. Its issuer's name does too.
	keyKind = regexp.MustCompile(`(?i)(?:api|access|secret|private|signing|admin|app|application|auth|license|master|consumer|global|write)$`)
	// adminName ends the text before a key that has the shape of its issuer's public ones, and is not one.
	adminName = regexp.MustCompile(`(?i)(?:admin|write)[_. -]?(?:api[_. -]?)?key\W{1,8}$`)
	// signedURL ends the text before the id of an AWS key in a link that is made to be handed out.
	signedURL = regexp.MustCompile(`(?i)[?&;](?:X-Amz-Credential|AWSAccessKeyId)=$`)

	// port starts what stands between a host's colon and an at sign further on, such as that of a mail address.
	port = regexp.MustCompile(`^\d{2,5}[#,;()]`)

	vendorFolder = regexp.MustCompile(`(?i)(?:^|/)(?:_?vendor(?:ed)?|node_modules|bower_components|third[_-]?party|3rd[_-]?party|site-packages|Pods|deps|externals?)/(.*)`)
	testWord     = regexp.MustCompile(`(?:^|[^a-zA-Z])(?i:test|fixture|mock|dummy|fake|sample|demo|snakeoil|localhost|specs?\b|examples?[/_-])|[a-z](?:Test|Mock|Fake)`)
)

// judge gives a match its kind and what to mask, or reports that it is no credential at all.
func (e *engine) judge(l Leak, path, text string) (Leak, bool) {
	l.parts = []span{l.secret}
	shipped, isShipped := e.shipped(l.Rule)
	before := text[max(l.secret.start-80, 0):l.secret.start]
	switch {
	case armoured(l.Value):
		l = keyMaterial(l)
		if l.Value == "" {
			return l, false
		}
	case !isShipped: // the team knows its own credentials
	case l.Rule == urlRule:
		return urlPassword(l, text)
	case l.Rule == kubernetesRule:
		return kubernetesValue(l, text)
	case publicRules.MatchString(l.Rule) && !adminName.MatchString(before), signedURL.MatchString(before):
		l.Kind = Public
	case contextRules.MatchString(l.Rule):
		l.Kind = Suspect
	case !looseRules.MatchString(l.Rule) && !keywordFirst(shipped.Regex.String()), issuerMark.MatchString(l.Value):
	case l.Rule == "sourcegraph-access-token" || !namedCredential(before, shipped.Keywords) || !random(l.Value):
		l.Kind = Suspect
	}
	if len(l.Value) < shortest || l.Rule == "jwt-base64" { // that rule's secret is only the header
		l.Value, l.parts = l.match.of(text), []span{l.match} // with what surrounds it, it is rare enough to mask
	}
	switch {
	case !isShipped:
	case placeholder(l.Value, shipped.Keywords, l.Kind == Suspect):
		return l, false
	case byChance(l.secret, text, shipped.Keywords):
		l.Kind = Chance
	case l.Kind == Issued && vendoredTest(l, path, text):
		l.Kind = Vendored
	case l.Kind == Issued && inWords(l.Value):
		l.Kind = Suspect
	}
	if l.Rule == awsRule {
		l.parts = append(l.parts, otherHalves(l.secret, text)...)
	}
	return l, true
}

func namedCredential(before string, issuers []string) bool {
	m := credentialName.FindStringSubmatch(before)
	return m != nil && (m[1] == "" || keyKind.MatchString(m[1]) ||
		slices.ContainsFunc(issuers, func(issuer string) bool { return strings.HasSuffix(strings.ToLower(m[1]), issuer) }))
}

// otherHalves finds the secret that goes with the id of an AWS key. It has no mark, so no rule sees it in a table or a call.
func otherHalves(id span, text string) (halves []span) {
	const length, within = 40, 120
	for at := id.end; at < min(id.end+within, len(text)); at++ {
		run := span{at, standard64.end(text[:min(at+2*length, len(text))], at)}
		at = run.end
		if run.end-run.start == length && capitals(run.of(text)) {
			halves = append(halves, run)
		}
	}
	return halves
}

// vendoredTest asks for both, so that the name of a folder cannot excuse a credential.
func vendoredTest(l Leak, path, text string) bool {
	m := vendorFolder.FindStringSubmatch(path)
	if m == nil {
		return false
	}
	return testWord.MatchString(m[1]) || armoured(l.secret.of(text)) && testWord.MatchString(text[max(l.match.start-120, 0):l.match.start])
}

// urlPassword masks a password that could be an ordinary word only between its colon and its at sign.
func urlPassword(l Leak, text string) (Leak, bool) {
	user, host := text[l.match.start+len("://"):l.secret.start-1], text[l.secret.end+1:]
	l.Kind, l.parts = Password, []span{{l.secret.start - 1, l.secret.end + 1}}
	if random(l.Value) || len(l.Value) >= 2*shortest {
		l.parts = append(l.parts, l.secret)
	}
	return l, l.Value != user && !port.MatchString(l.Value) && !strings.HasPrefix(host, "sha256:") && !placeholder(l.Value, nil, true)
}

// kubernetesValue narrows that rule's secret, which is a name and a value, to the value.
func kubernetesValue(l Leak, text string) (Leak, bool) {
	l.secret.end = l.secret.start + len(strings.TrimRight(l.Value, `"'`))
	l.secret.start = standard64.start(text, l.secret.start+len(strings.TrimRight(l.Value, `"'=`)))
	l.Kind = Suspect
	l.Value = l.secret.of(text)
	l.parts = []span{l.secret}
	plain, err := base64.StdEncoding.DecodeString(l.Value)
	named := strings.ContainsAny(text[l.secret.end:min(l.secret.end+1, len(text))], "-_.") || len(l.Value) < 2*shortest && !printable(string(plain))
	return l, err == nil && !named && !placeholder(l.Value, nil, true) && (!printable(string(plain)) || !placeholder(string(plain), nil, true))
}
