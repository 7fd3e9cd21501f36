package plan

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/policy"
)

const (
	batchFiles = 100
	// wordsBytes is about the size of our instructions, a brief and a schema.
	wordsBytes = 5800
)

// room is how many bytes of diff a delegation gets. Of a context window, half of what the fixed prompt leaves is kept for reading.
func room(s policy.Settings) int {
	if s.ContextWindow == 0 {
		return BatchBytes
	}
	const denseBytesPerToken = 3
	fixedTokens := budget.Estimate(budget.CodexBytes("") + wordsBytes)
	return min((s.ContextWindow-fixedTokens)/2*denseBytesPerToken, BatchBytes)
}

// Batch is the files of one delegation.
type Batch struct {
	Persona *policy.Persona
	Parts   []*Part
}

// Paths returns the files of parts.
func Paths(parts []*Part) []string {
	files := make([]string, len(parts))
	for i, p := range parts {
		files[i] = p.file.Path
	}
	return files
}

func size(parts []*Part) (bytes int) {
	for _, p := range parts {
		bytes += p.bytes
	}
	return bytes
}

// batches groups a persona's parts. Filling batches in order would let one new
// file shift every later batch, and so void their reuse. Instead the list is cut
// at its weakest seam until each piece fits, and a seam's strength depends only
// on the two paths that meet there.
func batches(persona *policy.Persona, parts []*Part, limit int) (all []Batch) {
	var whole []*Part
	for _, p := range parts {
		if p.count > 1 {
			all = append(all, Batch{persona, []*Part{p}})
		} else {
			whole = append(whole, p)
		}
	}
	slices.SortFunc(whole, func(a, b *Part) int { return cmp.Compare(a.file.Path, b.file.Path) })
	seams := make([]uint64, len(whole)) // seams[i] lies before whole[i]
	for i := 1; i < len(whole); i++ {
		seams[i] = seam(whole[i-1].file.Path, whole[i].file.Path)
	}
	for _, group := range cut(whole, seams, limit) {
		all = append(all, Batch{persona, group})
	}
	return all
}

func fits(parts []*Part, limit int) bool { return len(parts) <= batchFiles && size(parts) <= limit }

func cut(parts []*Part, seams []uint64, limit int) [][]*Part {
	if len(parts) == 0 {
		return nil
	}
	if len(parts) == 1 || fits(parts, limit) {
		return [][]*Part{parts}
	}
	at := 1 + slices.Index(seams[1:], slices.Min(seams[1:]))
	left, right := cut(parts[:at], seams[:at], limit), cut(parts[at:], seams[at:], limit)
	// A cut near an end leaves a scrap, which would cost a whole call's fixed tokens.
	last, first := left[len(left)-1], right[0]
	if joined := slices.Concat(last, first); min(size(last), size(first)) < limit/4 && fits(joined, limit) {
		left[len(left)-1], right = joined, right[1:]
	}
	return append(left, right...)
}

// seam is stronger the more folders two paths share. Among equals, a hash of the name where they part decides.
func seam(left, right string) uint64 {
	a, b := strings.Split(left, "/"), strings.Split(right, "/")
	shared := 0
	for shared < len(a)-1 && shared < len(b)-1 && a[shared] == b[shared] {
		shared++
	}
	return uint64(shared)<<32 | uint64(hash(strings.Join(b[:shared+1], "/")))
}

// hash mixes FNV's result, which is poor for names that differ only in a last digit.
func hash(s string) uint32 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	sum := h.Sum64()
	return uint32((sum ^ sum>>32) * 0x9e3779b97f4a7c15 >> 32)
}

// Hash depends on nothing but the batch's persona and its first part, so it stays the same from push to push.
func (b Batch) Hash() uint32 {
	first := b.Parts[0]
	return hash(b.Persona.Name + first.file.Path + strconv.Itoa(first.index))
}
