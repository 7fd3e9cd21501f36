package policy

import "testing"

func TestWhoMayWaive(t *testing.T) {
	for _, c := range []struct{ by, self, want string }{
		{"", "", "someone with write permission (the author only with maintain or admin)"},
		{"", "true", "someone with write permission"},
		{"", "false", "someone with write permission (not the author)"},
		{"admin, maintain", "", "someone with maintain permission"},
		{"@ann, admin", "", "someone with admin permission or `@ann`"},
		{"@acme/security, @ann", "", "a member of `@acme/security` or `@ann` (the author only if named, or with maintain or admin)"},
		{"@a, @b, @c, @d", "false", "`@a` or `@b` or another in `waive-by` (not the author)"},
	} {
		s, err := Resolve(Values{"waive-by": c.by, "self-waive": c.self})
		if got := s.WhoMayWaive(); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
