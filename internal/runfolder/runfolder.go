// Package runfolder owns the folder that a run leaves behind: writing it, and replaying it offline.
package runfolder

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/scorecard"
)

// Folder is the path of one run's folder.
type Folder string

// The files of a run.
const (
	Report    = "report.json"
	SARIF     = "report.sarif"
	Summary   = "summary.md"
	Log       = "codex-errors.log"
	Responses = "responses"
	decisions = "decisions.jsonl"
	cards     = "scorecards"
)

// Create makes a new folder in outDir, so nothing that was there before can pass for a result.
func Create(outDir string) (Folder, error) {
	if err := os.MkdirAll(outDir, 0o755); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(outDir, time.Now().UTC().Format("20060102-150405-"))
	if err != nil {
		return "", err
	}
	f := Folder(dir)
	// The folder ignores itself, so the repository's own ignore files need no entry.
	return f, errors.Join(os.Chmod(dir, 0o755), f.Write(".gitignore", []byte("*\n")), f.Write(Log, nil))
}

// Path returns the path of one of the run's files.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Write saves one file.
func (f Folder) Write(name string, data []byte) error { return os.WriteFile(f.Path(name), data, 0o644) }

// WriteDecisions saves the hooks' records.
func (f Folder) WriteDecisions(records []json.RawMessage) error {
	return f.Write(decisions, jsonLines(records))
}

// Digest ties a report to the hooks' records.
func Digest(records []json.RawMessage) string { return digest(jsonLines(records)) }

func jsonLines(records []json.RawMessage) []byte {
	var lines bytes.Buffer
	for _, record := range records {
		lines.Write(record)
		lines.WriteByte('\n')
	}
	return lines.Bytes()
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// WriteReport saves the report and each of its scorecards.
func (f Folder) WriteReport(r *scorecard.Report) error {
	if err := os.Mkdir(f.Path(cards), 0o755); err != nil {
		return err
	}
	var group errgroup.Group // with a thousand findings, YAML is the slowest part of a re-run
	for _, card := range r.Scorecards {
		group.Go(func() error {
			data, err := yaml.Marshal(card)
			return errors.Join(err, f.Write(filepath.Join(cards, card.Persona+".yaml"), data))
		})
	}
	data, err := json.MarshalIndent(r, "", "  ")
	return errors.Join(err, f.Write(Report, append(data, '\n')), group.Wait())
}
