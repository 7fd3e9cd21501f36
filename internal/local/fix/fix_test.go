package fix

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// seen is the content that every file had when it was reviewed.
type seen string

func (s seen) Read(string) (string, error) { return text.Raw([]byte(s)), nil }

func suggest(target, quote, suggestion string) scorecard.Checked {
	return scorecard.Checked{Location: scorecard.ParseTarget(target), Finding: scorecard.Finding{Evidence: quote, Suggestion: suggestion}}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(t, os.WriteFile(path, []byte(content), 0o644))
}

func expect(t *testing.T, path, want string, outcomes []Outcome, listed string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want || !strings.Contains(List(outcomes), listed) {
		t.Errorf("got %q (%v), want %q and %q in:\n%s", got, err, want, listed, List(outcomes))
	}
}

func TestOnlyTheQuotedLinesChange(t *testing.T) {
	type all = []scorecard.Checked
	b := suggest("f:2", "b", "x\ny")
	for name, c := range map[string]struct {
		content  string
		findings all
		// want is empty if the file must stay as it is.
		want, listed string
	}{
		"LF":                   {"a\nb\nc\n", all{b}, "a\nx\ny\nc\n", "fixed  f:2"},
		"CRLF":                 {"a\r\nb\r\nc\r\n", all{b}, "a\r\nx\r\ny\r\nc\r\n", "Applied 1 of 1"},
		"mixed ends":           {"a\nb\r\nc\n", all{b}, "a\nx\r\ny\r\nc\n", ""},
		"no last end":          {"a\r\nb", all{b}, "a\r\nx\r\ny", ""},
		"one line":             {"a", all{suggest("f:1", "a", "x\r\ny\r\n")}, "x\ny", ""},
		"BOM":                  {"\ufeffa\nb\n", all{suggest("f:1", "a", "x")}, "\ufeffx\nb\n", ""},
		"Latin-1":              {"caf\xe9\nb\n", all{b}, "caf\xe9\nx\ny\n", ""},
		"in a Latin-1 line":    {"a\nb \xe9\n", all{b}, "", "not UTF-8"},
		"UTF-8 into Latin-1":   {"caf\xe9\nb\n", all{suggest("f:2", "b", "é")}, "", "not UTF-8"},
		"UTF-16":               {"\xff\xfea\x00\n\x00b\x00\n\x00", all{b}, "", "UTF-16"},
		"several":              {"a\nb\nc\nd\n", all{suggest("f:3-4", "c\nd", "z"), b}, "a\nx\ny\nz\n", "Applied 2 of 2"},
		"overlap":              {"a\nb\nc\n", all{b, suggest("f:1-2", "a\nb", "z"), suggest("f:3", "c", "w")}, "a\nb\nw\n", "overlaps another"},
		"twins":                {"a\nb\n", all{b, b}, "a\nx\ny\n", "Applied 2 of 2"},
		"no suggestion":        {"a\nb\n", all{suggest("f:1-2", "a\nb", " "), b}, "a\nx\ny\n", "has no suggestion"},
		"no difference":        {"a\nb\n", all{suggest("f:2", "b", "b\n")}, "", "changes nothing"},
		"control characters":   {"a\nb\n", all{suggest("f:2", "b", "x\u202e")}, "", "control characters"},
		"in a fence":           {"a\nb\n", all{suggest("f:2", "b", "```go\nx\n```")}, "", "Markdown fence"},
		"a fence for a fence":  {"```\n", all{suggest("f:1", "```", "```go")}, "```go\n", "fixed"},
		"past the end":         {"a\n", all{b}, "", "No file was changed"},
		"margin meant to go":   {"a\n  b\n", all{suggest("f:2", "+2:   b", "x")}, "a\nx\n", ""},
		"margin dropped":       {"a\n  b\n", all{b}, "a\n  x\n  y\n", ""},
		"margin beyond repair": {"a\n  b\n", all{suggest("f:2", "b", "x\n  y")}, "", "indentation"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir+"/f", c.content)
			outcomes, err := Apply(t.Context(), dir, seen(c.content), c.findings)
			rig.Must(t, err)
			if c.want == "" {
				c.want = c.content
			}
			expect(t, dir+"/f", c.want, outcomes, c.listed)
		})
	}
}

func TestAFileIsReplacedWholeAndKeepsItsMode(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/f", "a\n")
	const mode = 0o570 | fs.ModeSetgid
	rig.Must(t, os.Chmod(dir+"/f", mode))
	rig.Must(t, os.Link(dir+"/f", dir+"/same"))
	outcomes, err := Apply(t.Context(), dir, seen("a\n"), []scorecard.Checked{suggest("f:1", "a", "x")})
	rig.Must(t, err)
	expect(t, dir+"/f", "x\n", outcomes, "fixed")
	expect(t, dir+"/same", "a\n", outcomes, "") // it was never written in place
	info, err := os.Stat(dir + "/f")
	rig.Must(t, err)
	if entries, _ := os.ReadDir(dir); info.Mode() != mode || len(entries) != 2 {
		t.Errorf("the mode is %v, and the folder holds %v", info.Mode(), entries)
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/real/f", "a\n")
	rig.Must(t, os.Symlink("real", dir+"/folder"))
	rig.Must(t, os.Symlink("real/f", dir+"/file"))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx                    context.Context
		path, reviewed, listed string
	}{
		{t.Context(), "folder/f", "a\n", "folder is a symbolic link"},
		{t.Context(), "file", "a\n", "file is a symbolic link"},
		{t.Context(), "gone", "a\n", "not in the working tree"},
		{t.Context(), "real/f", "a\nb\n", "differs from what was reviewed"},
		{t.Context(), "real/f", filetype.ImageLeftOut, "without its images"},
		{cancelled, "real/f", "a\n", "cancelled"},
	} {
		outcomes, err := Apply(c.ctx, dir, seen(c.reviewed), []scorecard.Checked{suggest(c.path+":1", "a", "x")})
		rig.Must(t, err)
		expect(t, dir+"/real/f", "a\n", outcomes, c.listed)
	}
}
