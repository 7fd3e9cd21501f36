package dispatch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/shell"
	"github.com/council-action/council-action/internal/text"
)

// mentions are the ends of the paths that commands named. The folder that a command ran in is not known, so a name
// stands for every file whose path ends with it. That errs towards reviewing again.
type mentions struct {
	Plain []string `json:"plain,omitempty"`
	Globs []string `json:"globs,omitempty"`
}

// pathIndex finds the head's files by the ends of their paths.
type pathIndex struct {
	tree   Tree
	byBase map[string][]string
}

func newPathIndex(tree Tree) *pathIndex {
	x := &pathIndex{tree, map[string][]string{}}
	for _, file := range tree.Paths() {
		x.byBase[path.Base(file)] = append(x.byBase[path.Base(file)], file)
	}
	return x
}

// named keeps every word of a command, since a file that was looked for in vain
// may exist after the next push. Of the output it keeps what names a file now.
func (x *pathIndex) named(trace *delegate.Trace) mentions {
	plain, globs := map[string]bool{}, map[string]bool{}
	for _, command := range trace.Commands {
		words, patterns := shell.Words(command)
		for _, word := range words {
			for _, name := range append(tokens(word), word) {
				plain[pathEnd(name)] = true
			}
		}
		for _, pattern := range patterns {
			globs[pathEnd(pattern)] = true
		}
	}
	for _, output := range trace.Outputs {
		for _, line := range text.Lines(output) {
			// A path with spaces is a whole line of find's output, or stands before a colon in grep's.
			for _, name := range append(tokens(line), strings.Split(line, ":")...) {
				if name = pathEnd(name); len(x.resolve(name)) > 0 {
					plain[name] = true
				}
			}
		}
	}
	return mentions{slices.Sorted(maps.Keys(plain)), slices.Sorted(maps.Keys(globs))}
}

func tokens(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`:;,=()<>|&", r) })
}

// pathEnd drops from a name whatever leads to our copy of the head.
func pathEnd(name string) string {
	name = "/" + path.Clean(strings.TrimSpace(name))
	if _, below, found := strings.Cut(name, "/"+evidence.Folder+"/"); found {
		return below
	}
	return strings.TrimPrefix(path.Clean(name), "/")
}

func (x *pathIndex) resolve(name string) (files []string) {
	for _, file := range x.byBase[path.Base(name)] {
		if file == name || strings.HasSuffix(file, "/"+name) {
			files = append(files, file)
		}
	}
	return files
}

// digest identifies the files that n stands for, with their content.
func (x *pathIndex) digest(n mentions) string {
	var state []string
	for _, name := range n.Plain {
		for _, file := range x.resolve(name) {
			state = append(state, file, x.tree.Blob(file))
		}
	}
	for _, glob := range n.Globs {
		for _, file := range x.tree.Paths() {
			if matches, _ := doublestar.Match("**/"+glob, file); matches { // a word that is no glob matches nothing
				state = append(state, file, x.tree.Blob(file))
			}
		}
	}
	return text.Digest(state...)
}
