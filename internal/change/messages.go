package change

import "context"

// Messages returns the messages of the change's last commits, oldest first, as far as the checkout has them.
func (c *Change) Messages(ctx context.Context) string {
	if c.Commits.Scan() || c.Commits.Head == "" {
		return ""
	}
	out, _ := c.Repo.git(ctx, "rev-list", "--max-count=30", "--reverse", "--no-commit-header", "--format=%B", c.Commits.Base+".."+c.Commits.Head, "--")
	return out
}
