package codex

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

//go:embed config.toml.tmpl
var configText string

var configTemplate = template.Must(template.New("config").Funcs(template.FuncMap{
	"str": func(s string) (string, error) { // a JSON string is a TOML string
		quoted, err := json.Marshal(s)
		return string(quoted), err
	},
}).Parse(configText))

// searchConfig makes a plain `rg` see dot folders, and keeps a change from hiding a file in an ignore file.
const searchConfig = "--hidden\n--no-ignore\n"

// Provider is how Codex reaches the model: through the relay with a token, or directly with a ChatGPT login.
type Provider struct {
	RelayURL, Token string
	// LoginFile is the user's auth.json.
	LoginFile string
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

// writeHome fills home, which must not lie in s.Dir.
func (i *Install) writeHome(home string, s Setup) error {
	var config bytes.Buffer
	err := configTemplate.Execute(&config, struct {
		Setup
		InstructionsFile, SearchConfigFile, CodexFiles string
		Denied                                         []string
		Pinned                                         bool
	}{s, filepath.Join(home, "instructions.md"), filepath.Join(home, "ripgreprc"), i.files, amongSystemFolders(s.Private), i.Version == Pinned})
	if err != nil {
		return err
	}
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(home, name), data, 0o600) }
	err = errors.Join(os.MkdirAll(home, 0o700), write("config.toml", config.Bytes()),
		write("instructions.md", []byte(s.Instructions)), write("ripgreprc", []byte(searchConfig)))
	if s.Hooks.Events != nil {
		hooks, jsonErr := json.Marshal(s.Hooks)
		err = errors.Join(err, jsonErr, write(hooksFile, hooks))
	}
	if s.LoginFile != "" {
		// A link, not a copy, so that a refreshed token reaches the user's own file.
		err = errors.Join(err, os.Symlink(s.LoginFile, filepath.Join(home, "auth.json")))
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
