package local

import "testing"

func TestRepositoryName(t *testing.T) {
	for typed, want := range map[string]string{
		"acme/shop": "acme/shop", "acme/.github": "acme/.github", "https://github.com/acme/shop.git": "acme/shop",
		"shop": "", "acme/..": "", "acme/shop/pulls": "", "acme/shop?x=1": "", "": "",
	} {
		if got, err := repositoryName(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("repositoryName(%q) = %q, %v, want %q", typed, got, err, want)
		}
	}
}
