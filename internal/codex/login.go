package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// Login is a sign-in that `codex login` stored.
type Login struct {
	// File is auth.json, or "" if the user is not signed in.
	File   string
	APIKey bool
}

// Login asks Codex for the user's own sign-in.
func (i *Install) Login(ctx context.Context) Login {
	file := authFile()
	if _, err := os.Stat(file); err != nil {
		return Login{} // one kept in a keyring is tied to that home, and of no use in ours
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var status strings.Builder
	cmd := i.command(ctx, filepath.Dir(file), filepath.Dir(file), "login", "status")
	cmd.Stdout, cmd.Stderr = &status, &status
	if run(cmd) != nil {
		return Login{}
	}
	return Login{File: file, APIKey: strings.Contains(status.String(), "API key")}
}

func authFile() string {
	file, _ := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), "auth.json"))
	return file
}

// StoredKey returns the API key that `codex login` stored, if any, so that it can be masked.
func StoredKey() string {
	var auth struct {
		Key string `json:"OPENAI_API_KEY"`
	}
	data, _ := os.ReadFile(authFile())
	_ = json.Unmarshal(data, &auth) // no file, no key
	return auth.Key
}
