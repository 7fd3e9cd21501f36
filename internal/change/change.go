package change

import (
	"context"
	"fmt"
	"strings"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
)

// maxDisguisedBytes is how much of a source file that looks binary is still read as text.
const maxDisguisedBytes = 64 << 10

// File is a changed file.
type File struct {
	// Path is the head's path, or the base's for a deleted file.
	Path      string
	Old, New  Version
	Submodule bool
	whole     bool

	// The rest is set by Load.
	Hunks  []Hunk
	Binary bool
	// Unreadable says why a file that is not Binary has no Hunks.
	Unreadable string
	// Opaque, if set, is another reason. It is about the head's side, or the base's for a deleted file.
	Opaque filetype.Opaque
	// OldGenerated and NewGenerated say that a side opens with a generator's standard header.
	OldGenerated, NewGenerated bool
	// Misnamed says that the file has a GeneratedName, and is plainly no such thing. It is about the same side as Opaque.
	Misnamed bool
}

// ImagesLeftOut reports whether the lines are those of a notebook without its image data.
func (f *File) ImagesLeftOut() bool { return f.Old.withImages != nil || f.New.withImages != nil }

// Escaped reports whether either side holds bytes that are not UTF-8.
func (f *File) Escaped() bool { return f.Old.Escaped() || f.New.Escaped() }

// Moved reports whether the file was renamed.
func (f *File) Moved() bool { return f.Old.Exists() && f.Old.Path != f.Path }

// SameContent reports whether only the file's name or permissions changed.
func (f *File) SameContent() bool { return f.Old.Blob == f.New.Blob && !f.whole }

// TreatAsNew has Load count every line of the head as added. Removed lines still show.
func (f *File) TreatAsNew() { f.whole = true }

// Whole reports whether TreatAsNew was called.
func (f *File) Whole() bool { return f.whole }

func (f *File) hasText() bool { return !f.Binary && f.Unreadable == "" && f.Opaque == 0 }

// Marked returns, in order, the numbers of the lines that the change adds to the head or removes from the base.
func (f *File) Marked(op Op) (numbers []int) {
	for _, hunk := range f.Hunks {
		for _, l := range hunk {
			switch {
			case l.Op != op:
			case op == Removed:
				numbers = append(numbers, int(l.Old))
			default:
				numbers = append(numbers, int(l.New))
			}
		}
	}
	return numbers
}

// Diff lists the files that differ between two commits or trees. With no base, all are new.
func (r *Repo) Diff(ctx context.Context, base, head string) (files []*File, err error) {
	if base == head {
		return nil, nil
	}
	if base == "" {
		base, err = r.mktree(ctx, "")
		if err != nil {
			return nil, err
		}
	}
	out, err := r.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l3000", "--ignore-submodules=none", base, head)
	if err != nil {
		return nil, err
	}
	for rest := fields(out); len(rest) >= 2; {
		meta := strings.Fields(rest[0][1:]) // old mode, new mode, old id, new id, status
		oldPath, path := rest[1], rest[1]
		rest = rest[2:]
		if meta[4][0] == 'R' {
			path, rest = rest[0], rest[1:]
		}
		f := &File{Path: path, Old: version(oldPath, meta[0], meta[2]), New: version(path, meta[1], meta[3])}
		f.Submodule = !f.Old.Exists() && !f.New.Exists()
		// The same bytes mean something else as a link, or under a source file's name.
		if f.New.Exists() && (f.Old.Link() != f.New.Link() || filetype.SourceName(path) && !filetype.SourceName(oldPath)) {
			f.TreatAsNew()
		}
		files = append(files, f)
	}
	return files, nil
}

func version(path, mode, id string) Version {
	if mode == "000000" || mode == modeSubmodule {
		return Version{}
	}
	return Version{Path: path, Blob: id, mode: mode}
}

// Load reads the text and the hunks of files.
func (r *Repo) Load(ctx context.Context, files []*File) error {
	// A partial clone knows no size of an object that it lacks, and asking would fetch each by itself.
	if err := r.prefetch(ctx, bothSides(files)); err != nil {
		return err
	}
	if err := r.checkSize(ctx, files, maxChangeBytes); err != nil {
		return err
	}
	total := 0
	var edited []*File
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		size, err := r.load(f)
		if err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
		total += size
		if total > maxChangeBytes {
			return errTooLarge
		}
		switch {
		case !f.hasText():
		case f.Old.Exists() && f.New.Exists():
			edited = append(edited, f)
		default:
			f.Hunks = wholeFile(f, allRemoved(f))
		}
	}
	err := r.diffHunks(ctx, edited)
	for _, f := range edited {
		if f.whole {
			f.Hunks = wholeFile(f, removedLines(f.Hunks))
		}
	}
	return err
}

// content is one side of a file, as read.
type content struct {
	// raw still has the bytes that are not UTF-8, and text has U+FFFD for them.
	raw, text  string
	size       int
	binary     bool
	unreadable string
}

func (r *Repo) content(v Version) (content, error) {
	if !v.Exists() {
		return content{}, nil
	}
	data, size, err := r.blobs.read(v.Blob)
	c := content{raw: text.Raw(data), size: size}
	c.text = text.Replace(c.raw)
	c.binary = filetype.Binary(c.text)
	if size > maxFileBytes {
		c.unreadable = fmt.Sprintf("it is larger than the limit of %d MiB a file", maxFileBytes>>20)
	} else if !sameLineCount(data, c.text) {
		c.unreadable = "it starts like UTF-16, but git counts its lines differently (save it as UTF-8)"
	}
	return c, err
}

// TextAt returns the text that a file had in a commit.
func (r *Repo) TextAt(ctx context.Context, commit, path string) (string, error) {
	if _, err := r.Commit(ctx, commit); err != nil { // a partial clone would fetch it with its whole history
		return "", err
	}
	blob, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+":"+path)
	if err != nil {
		return "", err
	}
	c, err := r.content(Version{Path: path, Blob: blob})
	return c.text, err
}

func (r *Repo) load(f *File) (size int, err error) {
	old, err := r.content(f.Old)
	if err != nil {
		return 0, err
	}
	now, err := r.content(f.New)
	if err != nil {
		return 0, err
	}
	f.OldGenerated, f.NewGenerated = filetype.GeneratedHeader(old.text), filetype.GeneratedHeader(now.text)
	if f.New.Exists() {
		f.Misnamed = filetype.Misnamed(f.Path, now.text)
	} else {
		f.Misnamed = filetype.Misnamed(f.Path, old.text)
	}
	f.classify(old, now)
	if !f.hasText() {
		return 0, nil
	}
	if old.binary || old.unreadable != "" {
		f.Old, old = Version{}, content{}
	}
	f.Old.setText(old.raw)
	f.New.setText(now.raw)
	return old.size + now.size, nil
}

// classify records why a file has no text to review, if it has none.
func (f *File) classify(old, now content) {
	if !f.New.Exists() {
		f.Opaque = filetype.StandIn(old.text)
		f.Binary = old.binary && f.Opaque == 0
		f.Unreadable = old.unreadable
		return
	}
	f.Opaque = filetype.StandIn(now.text)
	if !now.binary {
		f.Unreadable = now.unreadable
		return
	}
	source := disguised(f.Path, old, now)
	if f.Opaque == 0 && (source && filetype.IsMostlyNUL(now.text) || filetype.SpacedByNULs(now.text) && !filetype.Media(f.Path)) {
		f.Opaque = filetype.MostlyNUL
	}
	switch {
	case !source:
		f.Binary = f.Opaque == 0
	case now.size > maxDisguisedBytes:
		f.Unreadable = "it is a source file by its name or history, but holds binary data"
	default:
		f.Unreadable = now.unreadable
	}
}

// disguised reports whether a file that now holds binary data is source by its
// name, its first line, or what it held before.
func disguised(name string, before, now content) bool {
	wasText := before.text != "" && !before.binary && filetype.StandIn(before.text) == 0
	return filetype.SourceName(name) || filetype.Script(now.text) || wasText && !filetype.Media(name)
}
