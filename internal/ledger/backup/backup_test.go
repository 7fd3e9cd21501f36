package backup

import "testing"

func TestACopyIsOnlyItsOwnLedgers(t *testing.T) {
	folder, kept := t.TempDir(), Copy{Text: "1.a.b", Posted: true}
	if err := In(folder, "acme/shop#1").Write(kept); err != nil {
		t.Fatal(err)
	}
	if own, other := In(folder, "acme/shop#1").Read(), In(folder, "acme/shop#2").Read(); own != kept || other != (Copy{}) {
		t.Errorf("its own is %+v, and another's %+v", own, other)
	}
	if err := (Place{}).Write(kept); err == nil {
		t.Error("with no folder, the write seemed to work")
	}
}
