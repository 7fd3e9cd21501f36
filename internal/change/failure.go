package change

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// maxMessageBytes bounds what is kept of git's message, which can have a line for each file.
const maxMessageBytes = 16 << 10

// failure is a git command that failed.
type failure struct {
	command string
	// message is all that it said: the cause or the remedy can be on any line.
	message string
	exit    error
}

func newFailure(cmd *exec.Cmd, stderr string, exit error) *failure {
	args := cmd.Args[1:]
	for args[0] == "-c" {
		args = args[2:]
	}
	message := strings.TrimSpace(stderr)
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes/2]+"\n[cut for length]\n"+message[len(message)-maxMessageBytes/2:], "")
	}
	return &failure{args[0], message, exit}
}

func (f *failure) Error() string {
	return "git " + f.command + ": " + cmp.Or(f.message, f.exit.Error())
}

func (f *failure) Unwrap() error { return f.exit }

// NoSuchRef reports whether a fetch failed because the remote has no such branch or tag.
func (f *failure) NoSuchRef() bool { return strings.Contains(f.message, "couldn't find remote ref") }

// explain gives our words for a command that answers "no" by failing in silence. If git did say something, that follows.
func explain(err error, format string, args ...any) error {
	ours := fmt.Sprintf(format, args...)
	if failed, ok := errors.AsType[*failure](err); ok && failed.message != "" {
		return fmt.Errorf("%s\n%w", ours, err)
	}
	return errors.New(ours)
}
