package secrets

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/text"
)

// No more files are searched for one tool result once they add up to maxSearched, and none that is larger than maxFile.
const maxSearched, maxFile = 4 << 20, 8 << 20

// Folder is the files that a model's commands read, each in a subfolder that stands for the repository's root.
// Searching all of them would take minutes in a large tree, so a file is searched when a command first names it.
// It is safe for concurrent use.
type Folder struct {
	rules *Rules
	dir   string

	mu sync.Mutex
	// searches give the spellings of each file's credentials.
	searches map[string]func() []string
}

// NewFolder reads nothing yet. The files in dir must not change once a command has run.
func NewFolder(rules *Rules, dir string) *Folder {
	return &Folder{rules: rules, dir: dir, searches: map[string]func() []string{}}
}

var (
	// betweenWords splits a command, whether it stands in JSON, in JavaScript or alone, and betweenQuotes keeps a name with spaces whole.
	betweenWords  = regexp.MustCompile(`\\+[nt]|[\s"'\x60\\;|&<>(){},:=]`)
	betweenQuotes = regexp.MustCompile(`\\*["'\x60]`)
	// searchHit is how rg and grep start a line that they found.
	searchHit = regexp.MustCompile(`(?m)^([^:\n]{1,500}):`)
)

// named returns the files that a tool call names, by path or by pattern, and those that its output has lines of.
// Any folder that the call names may be the one that it ran in.
func (f *Folder) named(call string, outputs []Output) (files []string) {
	root, err := os.OpenRoot(f.dir) // so that no link leads out
	if err != nil {
		return nil // no command could read it either
	}
	defer root.Close()
	call = strings.ReplaceAll(call, f.dir, ".")
	names := slices.Concat(betweenWords.Split(call, -1), betweenQuotes.Split(call, -1))
	folders := foldersAmong(root, names)
	for _, output := range outputs {
		for _, hit := range searchHit.FindAllStringSubmatch(output.Printed, -1) {
			names = append(names, strings.Replace(hit[1], f.dir, ".", 1))
		}
	}
	// A pattern can match enough to use up maxSearched, so patterns come last.
	patterns := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isPattern(name) })
	names = append(slices.DeleteFunc(names, isPattern), patterns...)
	tried := map[string]bool{}
	var size int64
	for _, name := range names {
		for _, folder := range folders {
			pattern := path.Join(folder, name)
			if tried[pattern] {
				continue
			}
			tried[pattern] = true
			for _, file := range expand(root, pattern) {
				info, err := root.Stat(file)
				if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
					continue
				}
				files = append(files, file)
				size += info.Size()
				if size >= maxSearched {
					return files
				}
			}
		}
	}
	return files
}

// maxFolders bounds the look-ups for a call that names very many.
const maxFolders = 32

func foldersAmong(root *os.Root, names []string) []string {
	folders := []string{"."}
	for i := 0; i < len(folders); i++ {
		for _, name := range names {
			folder := path.Join(folders[i], name)
			if len(folders) == maxFolders || slices.Contains(folders, folder) {
				continue
			}
			if info, err := root.Stat(folder); err == nil && info.IsDir() {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// isPattern takes brackets for a part of a name, as in pages/[id].tsx, unless there is a wildcard too.
func isPattern(name string) bool { return strings.ContainsAny(name, "*?") }

func expand(root *os.Root, pattern string) []string {
	if !isPattern(pattern) {
		return []string{pattern}
	}
	files, _ := fs.Glob(root.FS(), pattern) // most words that are no valid pattern are regular expressions
	return files
}

// spellings searches a file once, however many conversations name it.
func (f *Folder) spellings(file string) []string {
	f.mu.Lock()
	search := f.searches[file]
	if search == nil {
		search = sync.OnceValue(func() []string { return f.search(file) })
		f.searches[file] = search
	}
	f.mu.Unlock()
	return search()
}

func (f *Folder) search(file string) []string {
	data, err := os.ReadFile(path.Join(f.dir, file))
	if err != nil {
		return nil // no command could read it either
	}
	_, inRepository, _ := strings.Cut(file, "/")
	return Spellings(f.rules.Find(inRepository, text.Decode(data)))
}
