package change

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/change/filetype"
)

// maxChangeBytes bounds the text of all changed files, both sides together.
const maxChangeBytes = 512 << 20

var errTooLarge = fmt.Errorf("the changed files hold more than the limit of %d MiB of text: narrow the review with `paths` or `exclude`", maxChangeBytes>>20)

var dataEndings = strings.Fields(".csv .geojson .ipynb .jsonl .lock .log .map .ndjson .po .snap .svg .tsv .txt")

func textName(file string) bool {
	return filetype.SourceName(file) || filetype.Prose(file) || slices.Contains(dataEndings, strings.ToLower(path.Ext(file)))
}

// checkSize refuses files that hold more than limit bytes of text. The checkout must have their objects. It goes by git's sizes,
// and reads, one at a time, only what it must to tell text from binary data, which does not count. Load counts what it lets through.
func (r *Repo) checkSize(ctx context.Context, files []*File, limit int) error {
	if 2*len(files)*maxFileBytes <= limit {
		return nil
	}
	sizes, err := r.sizes(ctx, bothSides(files))
	if err != nil {
		return err
	}
	known, possible := 0, 0
	var unknown []*File
	for _, f := range files {
		switch {
		case textName(f.Path):
			known += sizes.loaded(f)
		case !filetype.Media(f.Path) && sizes.loaded(f) > 0:
			possible += sizes.loaded(f)
			unknown = append(unknown, f)
		}
	}
	for _, f := range unknown {
		if known > limit || known+possible <= limit {
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		data, _, err := r.blobs.read(f.last().Blob)
		if err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
		possible -= sizes.loaded(f)
		if !bytes.ContainsRune(data, 0) {
			known += sizes.loaded(f)
		}
	}
	if known > limit {
		return errTooLarge
	}
	return nil
}

// last is the head's side, or the base's for a deleted file.
func (f *File) last() Version {
	if f.New.Exists() {
		return f.New
	}
	return f.Old
}

// blobSizes holds the size of each blob by its id.
type blobSizes map[string]int

// loaded is how many bytes Load would keep of a text file. It keeps no side that is past the limit for a file.
func (s blobSizes) loaded(f *File) int {
	switch {
	case s[f.last().Blob] > maxFileBytes:
		return 0
	case s[f.Old.Blob] > maxFileBytes:
		return s[f.New.Blob]
	default:
		return s[f.Old.Blob] + s[f.New.Blob]
	}
}

func (r *Repo) sizes(ctx context.Context, ids []string) (blobSizes, error) {
	cmd := r.command(ctx, "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	out, err := output(cmd)
	sizes := blobSizes{}
	for line := range strings.SplitSeq(out, "\n") {
		id, size, _ := strings.Cut(line, " ")
		sizes[id], _ = strconv.Atoi(size) // a missing object is reported when it is read
	}
	return sizes, err
}

// bothSides returns the blobs of changed files.
func bothSides(files []*File) (ids []string) {
	for _, f := range files {
		ids = append(ids, f.Old.Blob, f.New.Blob)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}
