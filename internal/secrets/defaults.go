package secrets

import (
	"strings"

	"github.com/zricethezav/gitleaks/v8/config"
)

// defaultConfig is gitleaks' own, with a rule that it lacks.
var defaultConfig = config.DefaultConfig + `
[[rules]]
id = "` + urlRule + `"
regex = '''://[^\s:/?#'"<>\x60\\]{0,100}:([^\s/?'"<>\x60\\{}\[\]]{3,200})@[\w\[${%<]'''
keywords = ["://"]
`

// valueEnd is what most of gitleaks' rules expect after a value.
const valueEnd = `(?:[\x60'"\s;]|\\[nr]|$)`

// privateKey stops at the first line of the next key, which a template would otherwise take for its last.
// A key that has lost its last line still counts if five lines of base64 follow the first.
const privateKey = `(?i)-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----(?:` +
	`(?:-{0,4}[^-]|-{5,}[^BE-]){64,}?-*END[ A-Z0-9_-]{0,100}KEY(?: BLOCK)?-----|` +
	`(?:(?:[^A-Z0-9]|\\[nr]){1,40}[A-Z0-9+/]{60,}){5,}(?:(?:\s|\\[nr])+[A-Z0-9+/]+=+)?)`

// mendDefaults closes the ways in which a real credential gets past the default rules.
func mendDefaults(c *config.ViperConfig) {
	// The list of noisy paths has names such as bootstrap*.js and node_modules, and the first
	// expression excuses any value with "false" in it. Only the generic rule keeps them.
	everyRule, forGeneric := c.Allowlists[0], *c.Allowlists[0]
	forGeneric.TargetRules = []string{genericRule}
	everyRule.Paths = []string{`^\.gitleaks\.toml$`} // its examples
	everyRule.Regexes = append([]string{`(?i)^(?:true|false|null)$`}, everyRule.Regexes[1:]...)
	c.Allowlists = append(c.Allowlists, &forGeneric)

	for i := range c.Rules {
		switch r := &c.Rules[i]; r.ID {
		case "private-key":
			r.Regex = privateKey
		case "aws-amazon-bedrock-api-key-short-lived": // it matches only the start, which every such key shares
			r.Regex += `[A-Za-z0-9+/]{20,}={0,2}`
		case "twilio-api-key": // TASK or DISK and a hash
			r.Regex = `(?:\b|_)(` + r.Regex + `)\b`
		default: // a token also ends where a URL's parameter, an argument, an element, curl's user name or a sentence does
			if !keywordFirst(r.Regex) {
				r.Regex = strings.Replace(r.Regex, valueEnd, `(?:[\x60'"\s;&@,)<>\]}:|*?!]|\.(?:\s|$)|\\[nr]|$)`, 1)
			}
		}
	}
}
