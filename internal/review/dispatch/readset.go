package dispatch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/codex/shell"
	"github.com/council-action/council-action/internal/text"
)

// readSet are the ends of the paths that commands named. The folder that a command ran in is not known, so a name
// stands for every file whose path ends with it. That errs towards reviewing again.
type readSet struct {
	Plain []string `json:"plain,omitempty"`
	Globs []string `json:"globs,omitempty"`
	// ChangeList says that a command named changed.txt, which every push that adds a file alters.
	ChangeList bool `json:"change_list,omitempty"`
}

// pathIndex finds the files of the head and of base/ by the ends of their paths.
type pathIndex struct {
	cfg    StoreConfig
	paths  []string
	byName map[string][]string
}

func newPathIndex(cfg StoreConfig) *pathIndex {
	x := &pathIndex{cfg, slices.Clone(cfg.Head.Paths()), map[string][]string{}}
	for _, file := range slices.Sorted(maps.Keys(cfg.Base)) {
		if cfg.Head.Blob(file) == "" {
			x.paths = append(x.paths, file)
		}
	}
	for _, file := range x.paths {
		x.byName[path.Base(file)] = append(x.byName[path.Base(file)], file)
	}
	return x
}

// named keeps every word of a command, since a file that was looked for in vain
// may exist after the next push. Of the output it keeps what names a file now.
func (x *pathIndex) named(trace *delegate.Trace) readSet {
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
	list := false
	for name := range plain {
		list = list || path.Base(name) == evidence.ChangeList
	}
	for glob := range globs {
		list = list || doublestar.MatchUnvalidated(glob, evidence.ChangeList)
	}
	for _, output := range trace.Outputs {
		for _, line := range text.Lines(output) {
			// A path with spaces is a whole line of find's output, or stands before a colon in grep's.
			for _, name := range append(tokens(line), strings.Split(line, ":")...) {
				name = pathEnd(name)
				if len(x.resolve(name)) > 0 {
					plain[name] = true
				}
			}
		}
	}
	return readSet{slices.Sorted(maps.Keys(plain)), slices.Sorted(maps.Keys(globs)), list}
}

func tokens(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`:;,=()<>|&", r) })
}

// pathEnd drops from a name whatever leads to our copy of the head or the base.
func pathEnd(name string) string {
	name = "/" + path.Clean(strings.TrimSpace(name))
	for _, folder := range []string{evidence.Folder, evidence.BaseFolder} {
		if _, below, found := strings.Cut(name, "/"+folder+"/"); found {
			name = "/" + below
		}
	}
	return strings.TrimPrefix(path.Clean(name), "/")
}

func (x *pathIndex) resolve(name string) (files []string) {
	for _, file := range x.byName[path.Base(name)] {
		if file == name || strings.HasSuffix(file, "/"+name) {
			files = append(files, file)
		}
	}
	return files
}

// digest identifies the files that n stands for, with their content.
func (x *pathIndex) digest(n readSet) string {
	var state []string
	if n.ChangeList {
		state = append(state, x.cfg.ChangeList)
	}
	for _, name := range n.Plain {
		for _, file := range x.resolve(name) {
			state = append(state, file, x.cfg.Head.Blob(file), x.cfg.Base[file])
		}
	}
	for _, glob := range n.Globs {
		for _, file := range x.paths {
			if matches, _ := doublestar.Match("**/"+glob, file); matches { // a word that is no glob matches nothing
				state = append(state, file, x.cfg.Head.Blob(file), x.cfg.Base[file])
			}
		}
	}
	return text.Digest(state...)
}
