package change

import "testing"

func TestNameIn(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/acme/shop":             "acme/shop",
		"https://me:pw@git.example/acme/shop.git/": "acme/shop",
		"git@github.com:acme/shop.js.git":          "acme/shop.js",
		"ssh://git@git.example:22/in/acme/shop":    "acme/shop",
		"https://github.com/acme":                  "",
		"work:shop":                                "",
		"/srv/acme/shop.git":                       "",
		"../acme/shop":                             "",
	} {
		if got, _ := NameIn(address); got != want {
			t.Errorf("NameIn(%q) = %q, want %q", address, got, want)
		}
	}
}
