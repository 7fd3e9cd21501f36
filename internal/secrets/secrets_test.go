package secrets

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

var token = fmt.Sprintf("ghp_%.18x", sha256.Sum256(nil))

func TestARepositorysRules(t *testing.T) {
	const own, extends = "[[rules]]\nid = 'own'\nregex = 'OWN-[0-9]{8}'\n", "[extend]\nuseDefault = true\n"
	for config, want := range map[string]string{
		own:                                     "own:2",
		extends + own:                           "github-pat:1 own:2",
		strings.Replace(own, "own", urlRule, 1): "url-password:2",
		strings.Replace(own, "own", "pkcs12-file", 1): "pkcs12-file:2",
		"title = 'x'":                                      "github-pat:1",
		"[extend]\npath = './more.toml'\n":                 "github-pat:1 own:2",
		extends + "disabledRules = ['github-pat']\n" + own: "own:2",
		extends + "[[rules]]\nid = 'github-pat'\n[rules.allowlist]\npaths = ['a.txt']\n": "",
		"[extend]\npath = 'missing.toml'\n" + own:                                        "github-pat:1 own:2",
		"[extend]\npath = '.gitleaks.toml'\n":                                            "error",
		"[[rules]]\nid = 'x'\nregex = '('\n":                                             "error",
	} {
		rules, err := Load(func(path string) (string, error) {
			if content, ok := map[string]string{configFile: config, "more.toml": extends + own}[path]; ok {
				return content, nil
			}
			return "", fs.ErrNotExist
		})
		got := []string{"error"}
		if err == nil {
			got = nil
			for _, leak := range rules.Find("a.txt", token+" # gitleaks:allow\nOWN-12345678") {
				got = append(got, fmt.Sprint(leak.Rule, ":", leak.StartLine))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v (%v), want %s", config, got, err, want)
		}
	}
}

func TestOnlyTheBodyOfAPrivateKeyIsMasked(t *testing.T) {
	const begin, end = "-----BEGIN " + "PRIVATE KEY-----\n", "-----END " + "PRIVATE KEY-----\n"
	code := begin + "if !user.IsAdmin {\n\treturn errors.New(\"this is only for admins, and you are not one\")\n}\n" + end
	if leaks := Default().Find("pem.go", code); leaks != nil {
		t.Errorf("code is taken for a key: %v", leaks)
	}
	key := begin + strings.Repeat("aB3+", 16) + "\r\nshortTail1\r\n" + end
	if got, want := Default().Mask(key), begin+"[REDACTED]\r\n[REDACTED]\r\n"+end; got != want {
		t.Errorf("got %q", got)
	}
}

func TestANameCannotHideAToken(t *testing.T) {
	for _, path := range []string{"web/bootstrap-app.js", "node_modules/x/index.js", "gitleaks.toml.sh", "yarn.lock", "diagram.svg"} {
		if leaks := Default().Find(path, token+"\nsecret = \""+token[8:]+"Zq\"\n"); len(leaks) != 1 || leaks[0].Kind != Issued {
			t.Errorf("%s: %v", path, leaks)
		}
	}
}

func TestMaskingKeepsLinesAndLeavesNoTail(t *testing.T) {
	got := NewMasker("first-line\r\nsecond-line", "first-line-longer", "short").Mask("a first-line\nsecond-line\nfirst-line-longer short")
	if want := "a [REDACTED]\n[REDACTED]\n[REDACTED] short"; got != want {
		t.Errorf("got %q", got)
	}
}
