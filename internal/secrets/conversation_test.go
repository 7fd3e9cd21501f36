package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestAConversationMasksWhatNoRuleKnowsAlone(t *testing.T) {
	issued := "ghp_" + rig.Letters("issued", 36)
	password := rig.Letters("password", 24)
	key := rig.PrivateKey("key")
	keyLines := strings.Split(key, "\n")
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
	rig.Must(t, os.MkdirAll(dir+"/head/app", 0o700))
	rig.Must(t, os.WriteFile(outside, []byte(issued), 0o600))
	rig.Must(t, os.Symlink(outside, dir+"/head/link"))
	for name, content := range map[string]string{
		"a.ts": "send('" + issued + "');\n", "[id] page.ts": issued + "\n", "tls.pem": key, "settings.py": "API_KEY =\n  '" + password + "'\n",
		"db.conf": "postgres://app:production-db-2024-v2@db/app\n",
	} {
		rig.Must(t, os.WriteFile(dir+"/head/app/"+name, []byte(content), 0o600))
	}
	done := func(text string) Output { return Output{Text: text, Printed: text} }
	cutAt := func(text string, gaps ...int) Output { return Output{Text: text, Printed: text, Gaps: gaps} }
	for name, c := range map[string]struct {
		call    string
		results []Output
		want    string
	}{
		"whole":                      {"", []Output{done("a " + issued + "\n")}, "a *\n"},
		"escaped":                    {"", []Output{done(`{"output":"a\n` + issued + `\npassword = \"` + password + `\"\n"}`)}, `{"output":"a\n*\npassword = \"*\"\n"}`},
		"met before":                 {"", []Output{done("password = '" + password + "'\n"), done(password + "\n")}, "password = '*'\n|*\n"},
		"over two polls":             {"", []Output{cutAt("a "+issued[:20], 22), done(issued[20:] + " b\n")}, "a *|* b\n"},
		"over three, with one empty": {"", []Output{cutAt(issued[:14], 14), cutAt("", 0), cutAt(issued[14:27], 13), done(issued[27:] + "\n")}, "*||*|*\n"},
		"truncated":                  {"", []Output{cutAt(issued[:20]+"…"+password[9:]+" b\n", 20, 23)}, "*…* b\n"},
		"a name at a gap":            {"", []Output{cutAt("a handleRequest", 15)}, "a handleRequest"},
		"its start":                  {`{"cmd":"head -c 26 head/app/a.ts"}`, []Output{done("send('" + issued[:20])}, "send('*"},
		"in a working folder":        {`{"cmd":"cd app\ncut -c20- a.ts","workdir":"` + dir + `/head"}`, []Output{done(issued[13:] + "');\n")}, "*');\n"},
		"by a pattern":               {"cut -c20- head/*/*.ts", []Output{done(issued[13:] + "');\n")}, "*');\n"},
		"by an odd name":             {`{"cmd":"cut -c9- \"head/app/[id] page.ts\""}`, []Output{done(issued[8:] + "\n")}, "*\n"},
		"lines of a key":             {"sed -n 3,4p head/app/tls.pem", []Output{done(keyLines[2] + "\n" + keyLines[3][:30])}, "*\n*"},
		"a line that a search found": {"rg x", []Output{done("head/app/settings.py:2:  '" + password + "'\n")}, "head/app/settings.py:2:  '*'\n"},
		"words of a password":        {"cat head/app/db.conf", []Output{done("if production {\n")}, "if production {\n"},
		"a file beyond the folder":   {"cat head/link " + outside, []Output{done(issued[8:] + "\n")}, issued[8:] + "\n"},
	} {
		conversation := NewConversation(NewFolder(Default(), dir))
		var masked []string
		for _, result := range c.results {
			masked = append(masked, conversation.Mask(c.call, []Output{result})...)
		}
		if got := strings.ReplaceAll(strings.Join(masked, "|"), Masked, "*"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOneConversationTeachesNoOther(t *testing.T) {
	password := rig.Letters("password", 24)
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(dir+"/.env", []byte("DB_PASSWORD="+password+"\n"), 0o600))
	folder := NewFolder(Default(), dir)
	bare := []Output{{Text: password, Printed: password}}
	if got := NewConversation(folder).Mask("cat .env", bare)[0]; got != Masked {
		t.Errorf("the first got %q", got)
	}
	if got := NewConversation(folder).Mask("ls", bare)[0]; got != password {
		t.Errorf("the second got %q, so its bytes depend on which ran first", got)
	}
}

func TestAPrivateKeyIsSuspectedHoweverItIsEncoded(t *testing.T) {
	key := rig.PrivateKey("key")
	for _, text := range []string{key, rig.Base64("a" + key), rig.Base64("ab" + key), rig.Base64("abc" + key), strings.ReplaceAll(key, " ", "%20")} {
		if !MayHoldPrivateKey(text) {
			t.Errorf("missed in %.60s", text)
		}
	}
	if MayHoldPrivateKey("a private key") {
		t.Error("prose is suspected")
	}
}
