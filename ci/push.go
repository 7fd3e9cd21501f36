package ci

// Push is the opening of a pull request, or a push to it.
type Push struct {
	// By set it off, on the pull request of Author.
	By, Author string
	// Before is the head that it replaced, if the event says.
	Before, Head string
}

// Push returns the push that the event is. Any other event, such as an edit of the title, says nothing of who wrote the head.
func (e Event) Push() (Push, bool) {
	if e.PullRequest == nil || e.action != "opened" && e.action != "synchronize" {
		return Push{}, false
	}
	return Push{By: e.sender, Author: e.PullRequest.author, Before: e.before, Head: e.PullRequest.Head}, true
}

// Author returns the login of who opened it.
func (p *PullRequest) Author() string { return p.author }
