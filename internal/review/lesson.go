package review

import (
	"fmt"
	"path"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// What a lesson holds at most, in bytes. It travels in a link.
const (
	lessonClaim  = 300
	lessonReason = 600
)

// ruleWriter returns the path and content of a rule file.
type ruleWriter func(name string, paths []string, text string) (path, content string)

// lesson fills in a rule from a finding that a person has shown to be a false alarm, and their reason.
func (write ruleWriter) lesson(f scorecard.Checked, reason string) *scorecard.Lesson {
	var folders []string
	if folder := path.Dir(f.Path); folder != "." {
		folders = []string{folder + "/**"}
	}
	claim := text.Clip(text.OneLine(f.Claim), lessonClaim)
	reason = text.Clip(text.OneLine(reason), lessonReason)
	rule := fmt.Sprintf("Do not report this: %s\n\nIt is accepted here, because: %s", claim, reason)
	var lesson scorecard.Lesson
	lesson.Path, lesson.Content = write(text.Start(f.Category, 40)+"-"+f.ID, folders, rule)
	return &lesson
}
