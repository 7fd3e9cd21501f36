package filetype

import (
	"regexp"
	"strings"
)

// maxHeaderBytes leaves room for a licence above the header.
const maxHeaderBytes = 4 << 10

var (
	// opening is the comments and blank lines with which a file starts.
	opening = regexp.MustCompile(`^(?:\s+|(?s:/\*.*?\*/|<!--.*?-->|""".*?""")|<\?php|<\?xml.*|(?://|#|--|;|%).*)*`)
	// Each of these starts a line of the comment, so that a remark about generated files does not count.
	generatedTag  = regexp.MustCompile(`(?im)^[^\w\n'"` + "`" + `]*(?:(?:this file (?:is|was) (?:automatically )?)?@generated\b|<auto-?generated\b)`)
	generatedLine = regexp.MustCompile(`(?im)^[^\w\n]*(?:(?:warning|note|do not edit)[^\w\n]+)*` +
		`(?:(?:this )?(?:code|file) (?:is |was |has been )?|this is an? )?(?:auto-?|auto |automatically |machine[- ])?generated` +
		`(?: (?:by|from|with|using|code|file|automatically)\b|[^\w\n]*(?:$|do not))`)
	doNotEdit = regexp.MustCompile(`(?i)\b(?:do not|don't) (?:manually )?(?:edit|modify)\b`)
)

// GeneratedHeader reports whether a file opens with a generator's standard warning.
func GeneratedHeader(content string) bool {
	content = content[:min(len(content), maxHeaderBytes)]
	if !strings.Contains(strings.ToLower(content), "generated") {
		return false
	}
	header := opening.FindString(content)
	return generatedTag.MatchString(header) || generatedLine.MatchString(header) && doNotEdit.MatchString(header)
}
