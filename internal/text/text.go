// Package text turns bytes into text, cuts it to size, and digests it.
package text

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/gowebpki/jcs"
)

// Lines splits s into lines without their ends.
func Lines(s string) []string {
	lines := make([]string, 0, strings.Count(s, "\n")+1)
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// OneLine makes each run of white space one space, and leaves none at the ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip cuts s to about limit bytes, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Start(s, limit) + "…"
}

// Start returns the whole characters among the first n bytes of s.
func Start(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

// QuoteName quotes a path only if it holds a line break, an invalid byte or the like.
func QuoteName(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}

// JSONDigest is "sha256:" and the digest of a JSON value's RFC 8785 form, or "" if it is not JSON.
func JSONDigest(raw []byte) string {
	canonical, err := jcs.Transform(raw)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}

// Digest is the hex SHA-256 of parts, each with its length, so that no two lists share one.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// List joins the first limit of items with commas, and counts the rest.
func List(items []string, limit int) string {
	if more := len(items) - limit; more > 0 {
		return strings.Join(items[:limit], ", ") + " and " + strconv.Itoa(more) + " more"
	}
	return strings.Join(items, ", ")
}
