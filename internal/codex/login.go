package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// Login is a sign-in that `codex login` stored. One kept in a keyring is tied to the user's home, and of no use in ours.
type Login struct {
	// Key is a stored API key. A ChatGPT login can have one too, which Codex does not use.
	Key  string `json:"OPENAI_API_KEY"`
	Mode string `json:"auth_mode"`
}

// StoredLogin reads the user's sign-in without starting Codex, which must not see a key.
func StoredLogin() (l Login) {
	data, _ := os.ReadFile(authFile())
	_ = json.Unmarshal(data, &l) // no file, no login
	return l
}

// UsesKey reports whether the sign-in is Key.
func (l Login) UsesKey() bool {
	return l.Key != "" && (l.Mode == "" || strings.EqualFold(l.Mode, "apikey"))
}

// LoginFile returns the user's auth.json, or "" unless Codex says that it is signed in with it.
func (i *Install) LoginFile(ctx context.Context) string {
	file := authFile()
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	if _, err := i.probe(ctx, filepath.Dir(file), filepath.Dir(file), "login", "status"); err != nil {
		return ""
	}
	return file
}

func authFile() string {
	file, _ := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), "auth.json"))
	return file
}
