package ledger

import "testing"

func TestAFixOfBytesThatAreNotUTF8(t *testing.T) {
	fixed, undone := []string{"allow('\xb7')"}, []string{"allow('\xb9')"}
	fix := NewFix("a", 1, 1, false, []string{`allow('\xb9')`}, []string{`allow('\xb7')`})
	if !fix.Stands(fixed) || fix.Stands(undone) {
		t.Errorf("it stands: %v, and once undone: %v", fix.Stands(fixed), fix.Stands(undone))
	}
	replaced := NewFix("a", 1, 1, false, nil, []string{"allow('\ufffd')"})
	if !replaced.Stands(fixed) || replaced.Stands(nil) {
		t.Errorf("stored with U+FFFD, it stands: %v, and once undone: %v", replaced.Stands(fixed), replaced.Stands(nil))
	}
}

func TestAFixOutlastsAFormatter(t *testing.T) {
	file := []string{"start();", "if (bad) { stop(); }", "end();"}
	fix := NewFix("a", 2, 2, false, nil, file)
	for name, c := range map[string]struct {
		lines  []string
		stands bool
	}{
		"wrapped":       {[]string{"start();", "if (bad) {", "  stop();", "", "}", "end();"}, true},
		"commented out": {[]string{"start();", "// if (bad) { stop(); }", "end();"}, false},
		"emptied":       {[]string{"start();", "if (bad) {", "  // stop();", "}", "end();"}, false},
	} {
		if got := fix.Stands(c.lines); got != c.stands {
			t.Errorf("%s: it stands: %v", name, got)
		}
	}
	byLines := Fix{Digest: digest([]string{"start();", "if(bad){stop();}"}), Lines: 2, Count: 1}
	if !byLines.Stands(file) || byLines.Stands(file[1:]) {
		t.Errorf("stored with its line breaks, it stands: %v, and once undone: %v", byLines.Stands(file), byLines.Stands(file[1:]))
	}
}
