package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// permission folds maintain into write and triage into read, as GitHub does. Everyone else may read.
func (g *GitHub) permission(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	name, base, _ := strings.Cut(cmp.Or(g.Permissions[r.PathValue("login")], "read"), ":")
	base = cmp.Or(base, name)
	folded := cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[base], base)
	return raw(fmt.Sprintf(`{"permission":%q,"role_name":%q,"user":{"permissions":{"maintain":%t}}}`, folded, name, base == "maintain" || base == "admin")), nil
}

func (g *GitHub) team(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	if g.Teams[r.PathValue("org")+"/"+r.PathValue("team")] == nil {
		return "", notFound
	}
	return "{}", nil
}

// membership gives the same answer for a stranger as for a team that the token cannot see.
func (g *GitHub) membership(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	state := g.Teams[r.PathValue("org")+"/"+r.PathValue("team")][r.PathValue("login")]
	if state == "" {
		return "", notFound
	}
	return raw(fmt.Sprintf(`{"state":%q}`, state)), nil
}
