package codex

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"
)

//go:embed config.toml.tmpl
var configText string

var configTemplate = template.Must(template.New("config").Funcs(template.FuncMap{
	"str": func(s string) (string, error) { // a JSON string is a TOML string
		quoted, err := json.Marshal(s)
		return string(quoted), err
	},
}).Parse(configText))

// Provider is where the model is, and how we sign in there.
type Provider struct {
	// BaseURL is empty for OpenAI.
	BaseURL string
	Key     string
	Login   Login
}

// Setup is what a fresh Codex home is made from.
type Setup struct {
	Provider
	Model, Effort string
	Instructions  string
	// Dir is where Codex starts, and the only folder of ours that its commands can read.
	Dir string
	// Private lists folders that must stay unreadable even if they lie among the system's.
	Private []string
	Hooks   Hooks
}

// Hooks is the content of hooks.json.
type Hooks struct {
	Events map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// NewHooks wires one shell command to each of events.
func NewHooks(command string, timeout time.Duration, events ...string) Hooks {
	h := Hooks{Events: map[string][]hookGroup{}}
	for _, event := range events {
		h.Events[event] = []hookGroup{{[]hookCommand{{"command", command, int(timeout.Seconds())}}}}
	}
	return h
}

// Wired reports whether event has a command.
func (h Hooks) Wired(event string) bool { return len(h.Events[event]) > 0 }

// writeHome fills home, which must not lie in s.Dir.
func (i *Install) writeHome(home string, s Setup) error {
	endpoint, err := url.Parse(s.BaseURL)
	if err != nil {
		return err
	}
	query := endpoint.Query() // Azure's api-version, which must follow /responses
	endpoint.RawQuery = ""
	var config bytes.Buffer
	err = configTemplate.Execute(&config, struct {
		Setup
		Endpoint, InstructionsFile, CodexFiles string
		Query                                  url.Values
		Denied                                 []string
		Pinned                                 bool
	}{
		s, strings.TrimSuffix(strings.TrimRight(endpoint.String(), "/"), "/responses"), filepath.Join(home, "instructions.md"), i.files,
		query, amongSystemFolders(s.Private), i.Version == Pinned,
	})
	if err != nil {
		return err
	}
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(home, name), data, 0o600) }
	err = errors.Join(os.MkdirAll(home, 0o700), write("config.toml", config.Bytes()), write("instructions.md", []byte(s.Instructions)))
	if s.Hooks.Events != nil {
		hooks, jsonErr := json.Marshal(s.Hooks)
		err = errors.Join(err, jsonErr, write("hooks.json", hooks))
	}
	if s.Login.File != "" {
		// A link, not a copy, so that a refreshed token reaches the user's own file.
		err = errors.Join(err, os.Symlink(s.Login.File, filepath.Join(home, "auth.json")))
	}
	return err
}

// amongSystemFolders returns the folders that ":minimal" would expose, such as a checkout in /usr/src/app.
func amongSystemFolders(folders []string) []string {
	exposed := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		top, rest, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
		holdsTools := slices.Contains([]string{"", "bin", "sbin", "lib", "local"}, rest)
		return top != "usr" && top != "etc" || holdsTools
	})
	slices.Sort(exposed)
	return slices.Compact(exposed)
}
