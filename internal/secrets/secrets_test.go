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
		own:                                "own:2",
		extends + own:                      "github-pat:1 own:2",
		"title = 'x'":                      "github-pat:1",
		"[extend]\npath = './more.toml'\n": "github-pat:1 own:2",
		extends + "disabledRules = ['github-pat']\n" + own:                               "own:2",
		extends + "[[rules]]\nid = 'github-pat'\n[rules.allowlist]\npaths = ['a.txt']\n": "",
		"[extend]\npath = 'missing.toml'\n":                                              "error",
		"[extend]\npath = '.gitleaks.toml'\n":                                            "error",
		"[[rules]]\nid = 'x'\nregex = '('\n":                                             "error",
	} {
		rules, err := Load(func(path string) (string, error) {
			if content, ok := map[string]string{ConfigFile: config, "more.toml": extends + own}[path]; ok {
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

func TestMaskingKeepsLinesAndLeavesNoTail(t *testing.T) {
	got := NewMasker("first-line\r\nsecond-line", "first-line-longer", "short").Mask("a first-line\nsecond-line\nfirst-line-longer short")
	if want := "a [REDACTED]\n[REDACTED]\n[REDACTED] short"; got != want {
		t.Errorf("got %q", got)
	}
}
