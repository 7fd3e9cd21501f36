package policy

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// maxLinks is how many links one path may lead through, as on Linux.
const maxLinks = 40

var errFolder = errors.New("a symbolic link to a folder")

// follow returns the file that a path leads to through a tree's symbolic links. For a folder, it returns that with errFolder.
func follow(t Tree, file string) (string, error) {
	at, ahead := ".", strings.Split(file, "/")
	for links := 0; len(ahead) > 0; {
		next := path.Join(at, ahead[0])
		ahead = ahead[1:]
		if next == ".." {
			return "", errors.New("a symbolic link that leads out of the repository")
		}
		if !t.Link(next) {
			at = next
			continue
		}
		links++
		target, err := t.Read(next)
		switch {
		case err != nil:
			return "", err
		case links > maxLinks:
			return "", errors.New("a loop of symbolic links")
		case path.IsAbs(target):
			return "", errors.New("a symbolic link that leads out of the repository")
		}
		ahead = append(strings.Split(target, "/"), ahead...)
	}
	switch {
	case t.Blob(at) != "":
		return at, nil
	case at == "." || len(below(t.Paths(), at)) > 0:
		return at, errFolder
	}
	return "", errors.New("a symbolic link to a file that is not in the repository")
}

// below returns those of some sorted paths that lie in a folder other than the root.
func below(paths []string, folder string) []string {
	start, _ := slices.BinarySearch(paths, folder+"/")
	end, _ := slices.BinarySearch(paths, folder+"0") // the character after the slash
	return paths[start:end]
}

// through lists the files in the folder that link leads to, by their paths through it.
func through(t Tree, link string) (paths []string) {
	folder, err := follow(t, link)
	if !errors.Is(err, errFolder) || folder == "." {
		return nil
	}
	for _, file := range below(t.Paths(), folder) {
		paths = append(paths, link+strings.TrimPrefix(file, folder))
	}
	return paths
}
