// Package starter owns the files that a repository starts from, and writes them without overwriting any.
package starter

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
)

var (
	//go:embed workflows/required.yml
	reviewWorkflow string
	//go:embed workflows/commands.yml
	commandsWorkflow string
	//go:embed council.yml
	firstPolicy string
)

const (
	workflows    = ".github/workflows"
	reviewPath   = workflows + "/council.yml"
	commandsPath = workflows + "/council-commands.yml"
)

// File is one of the files that a repository starts from.
type File struct {
	// Path starts at the repository's root.
	Path, Purpose string
	// Kept says that something was there already, and is as it was.
	Kept    bool
	content string
}

// Write adds the files that the checkout at dir lacks. With an error, it returns those that it got to.
func Write(dir string, pin Pin) (done []File, _ error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if link := change.FirstLink(root, workflows); link != "" {
		return nil, fmt.Errorf("%s is a symbolic link, so nothing was written: make it a folder", link)
	}
	if err := root.MkdirAll(workflows, 0o755); err != nil {
		return nil, fmt.Errorf("the folder %s cannot be made, so nothing was written: %w", workflows, err)
	}
	for _, f := range []File{
		{Path: reviewPath, Purpose: "reviews pull requests and the merge queue", content: pin.apply(reviewWorkflow)},
		{Path: commandsPath, Purpose: "answers /council commands in comments", content: pin.apply(commandsWorkflow)},
		{Path: policy.DefaultPath, Purpose: "is the policy", content: firstPolicy},
	} {
		err := create(root, f.Path, f.content)
		f.Kept = errors.Is(err, fs.ErrExist)
		if err != nil && !f.Kept {
			return done, fmt.Errorf("%s cannot be written: %w", f.Path, err)
		}
		done = append(done, f)
	}
	return done, nil
}

// create fails if anything has that name, a link that leads nowhere included.
func create(root *os.Root, name, content string) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(name) // the next run would keep half a file
	}
	return err
}
