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
