package local

import (
	"fmt"
	"os"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
)

// Verify replays the run that is saved in a folder, and reports whether it agrees with itself.
func (t Terminal) Verify(folder string) (verified bool, _ error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return false, policy.Usage(fmt.Errorf("%s is not a folder: name one of the run folders in .council", folder))
	}
	result, reason := runfolder.Folder(folder).Verify()
	_, err := fmt.Fprintf(t.Out, "%s: %s\n", result, annotate.Printable(reason))
	return result == runfolder.Verified, err
}
